"""`python -m elba_pl` is the `elba` command."""

import sys

from elba_pl.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
