"""The experiments of Sandoval's survey: `python -m experiments.survey --out DIR`."""
