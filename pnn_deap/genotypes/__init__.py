"""One file for each genotype: its fields, its DEAP individual and how it is expressed."""
