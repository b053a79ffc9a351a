"""The same as `kanjo train`."""

import sys

from kanjo.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
