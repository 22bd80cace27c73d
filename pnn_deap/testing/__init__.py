"""Tools for the authors of plugins: the contract suite, and the package to start from."""

from pnn_deap.testing.contract import ContractError, Report
from pnn_deap.testing.plugins import check_plugin

__all__ = ["ContractError", "Report", "check_plugin"]
