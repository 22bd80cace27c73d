"""The projection network: its kernels, its learner and its description."""

from pnn_deap.networks.projection.network import ProjectionNetwork

__all__ = ["ProjectionNetwork"]
