"""`python -m kanjo`, which `accelerate launch -m kanjo` needs."""

import sys

from kanjo.cli.main import main

sys.exit(main())
