"""The phenotypes, projection and graph, with their kernels and trainers."""
