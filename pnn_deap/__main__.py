"""`python -m pnn_deap` is the pnn-deap command."""

import sys

from pnn_deap.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
