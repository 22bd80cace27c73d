"""The algorithms of the genotype `joint`: the default, and the survey's two."""

from pnn_deap.genotypes.graph.gene_cells import GeneCells
from pnn_deap.genotypes.graph.presets import gradient_free, memetic, simple_ga, without_crossover
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.settings import use

_SURVEY_NODES = 4  # the room for hidden nodes under the survey's algorithms


def joint_presets(problem: Problem) -> dict[str, Preset]:
    if isinstance(problem, DataProblem):
        hybrid = memetic(
            problem,
            [
                use("prune", rate=0.25),
                use("cut_connections", rate=0.4),
                use("add_random", rate=0.6),
                use("add_connections", rate=0.4),
                use("perturb_weights", rate=0.15, sigma=1.5, spread=3),
                use("levenberg_marquardt", steps=20),
                use("shrink_to_target", steps=15),
                "cut_to_target",
                use("shrink_to_target", steps=15, tries=1),  # cuts can leave a node idle
            ],
        )
        costs = _survey_costs(problem)
    else:
        hybrid = gradient_free(
            problem,
            [
                use("delete_random", rate=0.05),
                use("cut_connections", rate=0.1),
                use("add_random", rate=0.1),
                use("add_connections", rate=0.15),
            ],
        )
        costs = None
    paper = simple_ga(
        0.01,
        500,
        costs=costs,
        transfers="sigmoid",
        max_nodes=_SURVEY_NODES,
        initial_nodes=(_SURVEY_NODES, _SURVEY_NODES),
    )
    changes = [
        use("delete_random", rate=0.02),
        use("add_random", rate=0.1),
        use("add_connections", rate=0.1),
        use("cut_connections", rate=0.05, share=0),
        use("perturb_weights", sigma=3, spread=10),
    ]
    ep = without_crossover(paper, changes, "round_robin")
    return {"hybrid": hybrid, "paper": paper, "ep": ep}


def _survey_costs(problem: Problem) -> tuple[float, float, float]:
    """Return the survey's (λ, ρ, δ), with ρ and δ read as the prices of the largest network."""
    error, nodes, connections = (1e4, 1e3, 1.0) if problem.feedback else (45.0, 30.0, 15.0)
    cells = GeneCells(problem.n_inputs, _SURVEY_NODES, problem.n_outputs, problem.feedback)
    return error, nodes / _SURVEY_NODES, connections / cells.most_connections
