"""The same as `kanjo push`."""

import sys

from kanjo.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["push", *sys.argv[1:]]))
