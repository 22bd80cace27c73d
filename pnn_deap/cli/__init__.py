"""The pnn-deap command: argument parsing and printing only."""
