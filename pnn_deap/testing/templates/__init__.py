"""The files that `pnn-deap plugins new` copies: a working part of each kind."""
