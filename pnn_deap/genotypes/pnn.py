from pnn_deap.genotypes.pnn_paper import PaperPNN as PNN  # noqa: F401
