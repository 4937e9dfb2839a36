"""Lets `python -m harvester` stand in for the `harvester` command."""

import sys

from harvester.cli import main

if __name__ == "__main__":
    sys.exit(main())
