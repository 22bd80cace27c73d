"""What must be the same for a checkpoint to continue."""

import hashlib
import math
import re
import sys
import warnings
from dataclasses import asdict
from typing import Any

import numpy as np

from pnn_deap.binding.aliases import ALIASES, PLAIN_ALIASES, Toolbox
from pnn_deap.checkpoints.fingerprint import fingerprint
from pnn_deap.errors import InputError
from pnn_deap.evaluation.repeatable import RepeatableError
from pnn_deap.evolution.noise import MOST_EPISODES
from pnn_deap.evolution.run import Run
from pnn_deap.evolution.state import State
from pnn_deap.genotypes.individual import Individual
from pnn_deap.problems.base import Problem
from pnn_deap.problems.data import DataProblem
from pnn_deap.problems.objective import Objective
from pnn_deap.registry import OWN_PACKAGE
from pnn_deap.storage import digest
from pnn_deap.streams import is_built_in

STOPS = ("generations", "evaluations", "target", "patience")  # a finished run may be given others
_HASHED = {
    "data": "the data",
    "genes": "the layout of the genes",
    "population": "the starting population",
    "validation": "the validation problem",
}
_ESTIMATE = 1e-3  # a stored error may have been summed in float32, on rounded rows
PYTHON = "{}.{}".format(*sys.version_info)  # code is compared as bytecode, which varies with it


def identify(run: Run) -> dict[str, str]:
    """Return, as text, the settings and the data that decide a run's course."""
    toolbox = run.toolbox
    context, problem = toolbox.context, toolbox.problem
    fields = [
        [(each.name, float(each.low), float(each.high), each.choices) for each in group]
        for group in (context.fields, context.shared_fields)
    ]
    values = {
        "objectives": None,
        **toolbox.recipe.settings,
        **asdict(run.islands),
        **{name: getattr(run.stops, name) for name in STOPS},
        "seed": toolbox.seed,
        "offspring": toolbox.preset.offspring,
        "tolerance": toolbox.preset.tolerance,
        "least_generations": toolbox.preset.least_generations or None,
        "stop_at_once": toolbox.preset.stop_at_once or None,
        "genotype_settings": toolbox.preset.genotype_settings or None,
        "inputs": problem.n_inputs,
        "outputs": problem.n_outputs,
        "loss": _loss_name(problem),
        "exact": problem.exact,
        "data": _data_digest(problem),
        "genes": digest(fields),
        "population": digest([each.genes for each in run.starters]) if run.starters else None,
        "validation": run.validation and (_data_digest(run.validation) or "an objective"),
        "the loss in validation": run.validation and _loss_name(run.validation),
        "stats": run.statistics and list(getattr(run.statistics, "fields", ())),
    }
    # An object's address differs in every process.
    return {name: re.sub(r" at 0x\w+", "", str(value)) for name, value in values.items()}


def _loss_name(problem: Problem) -> str | None:
    return repr(problem.loss) if isinstance(problem, DataProblem) else None


def _data_digest(problem: Problem) -> str | None:
    if not isinstance(problem, DataProblem):
        return None
    starts = () if problem.starts is None else problem.starts
    arrays = [problem.X, problem.Y, problem.weights, starts]
    hashes = [hashlib.sha256(np.ascontiguousarray(each, "<f8").data).hexdigest() for each in arrays]
    return digest([hashes, [str(label) for label in getattr(problem, "classes", ())]])


def check_identity(stored: dict[str, str], current: dict[str, str], names: set[str]) -> None:
    """Refuse to go on if any of these names has another value now. An absent one is None."""
    changed = [
        name
        for name in current | stored
        if name in names and stored.get(name, "None") != current.get(name, "None")
    ]
    if "genes" in changed and len(changed) > 1:
        changed.remove("genes")  # a consequence of the others
    if changed:
        raise another_run(
            "; ".join(
                f"{_HASHED[name]} changed"
                if name in _HASHED
                else f"{name} was {stored.get(name)} and is now {current.get(name)}"
                for name in changed
            )
        )


def has_computed_data(toolbox: Toolbox) -> bool:
    """Return whether the problem is one of this package's, and was asked for by name.

    Its rows are computed, and NumPy's `exp` rounds their last bits differently on some processors.
    """
    return any(
        (note["kind"], note["package"]) == ("problem", OWN_PACKAGE)
        for note in toolbox.recipe.plugins
    )


def check_data_by_error(toolbox: Toolbox, state: State) -> None:
    """Where its hash cannot be compared, know the data by the stored champion's error on it."""
    now = toolbox.problem.error(toolbox.express(state.champion))
    if not math.isclose(now, state.row["error"], rel_tol=_ESTIMATE):
        raise another_run("the data changed")


def code_of(toolbox: Toolbox) -> dict[str, str]:
    """Return a fingerprint of each part that may come from outside this package."""
    genotype, problem = toolbox.context.genotype, toolbox.problem
    parts: dict[str, Any] = {alias: toolbox.steps(alias) for alias in ALIASES}
    parts |= {
        name: getattr(toolbox, name)
        for name in PLAIN_ALIASES
        if name != "map" and not toolbox.is_own(name)
    }
    parts |= {
        "the genotype": type(genotype),
        "the encoding": genotype.encoding,
        "the objectives": toolbox.context.evaluator.objectives,
    }
    if isinstance(problem, DataProblem) and not is_built_in(type(problem.loss)):
        parts["the loss"] = problem.loss
    return {name: fingerprint(part, leave_out=[toolbox.rng]) for name, part in parts.items()}


class HiddenStateWatch:
    """Notices an operator that changes as it runs. No checkpoint could bring that change back."""

    def __init__(self, toolbox: Toolbox) -> None:
        self._rng = toolbox.rng
        # Innermost first, so that the blame falls on the operator and not on what wraps it.
        self._watched: list[tuple[str, Any]] = [
            (each.label, each) for each in toolbox.operators if not is_built_in(each.function)
        ]
        self._watched.append(("an operator that writes to the context", toolbox.context))
        self._at_start = self._fingerprints()

    def culprit(self) -> str | None:
        pairs = zip(self._watched, self._at_start, self._fingerprints())
        return next((label for (label, _), then, now in pairs if then != now), None)

    def _fingerprints(self) -> list[str]:
        return [fingerprint(each, leave_out=[self._rng]) for _, each in self._watched]


def check_objective(toolbox: Toolbox, state: State) -> None:
    """An objective may read anything, so ask it about a network that it has scored before."""
    evaluator, then = toolbox.context.evaluator, state.row["error"]
    if evaluator.on_rows or not math.isfinite(then):
        return
    if state.noisy:
        return _check_noisy_objective(toolbox, state.champion, then)
    now = evaluator.measure(state.champion).score.error
    if not math.isclose(now, then, rel_tol=1e-6, abs_tol=1e-12):
        noisy = evaluator.measure(state.champion).score.error != now
        if not noisy:
            raise another_run(f"the objective changed: it gave {then} where it now gives {now}")


def _check_noisy_objective(toolbox: Toolbox, champion: Individual, then: float) -> None:
    """The stored error is a mean over the first so many seeds, if the objective takes seeds."""
    problem, total = toolbox.problem, 0.0
    if not (isinstance(problem, Objective) and problem.noisy):
        return
    network = toolbox.context.network(champion)
    for seed in range(MOST_EPISODES):
        total += RepeatableError(problem)(network, seed)
        if math.isclose(total / (seed + 1), then, rel_tol=1e-6, abs_tol=1e-12):
            return
    raise another_run(f"the objective changed: it no longer gives {then}")


def warn_of_new_plugins(stored: list[dict[str, str]], toolbox: Toolbox) -> set[str]:
    """Return the packages whose version has changed, with a warning for each."""
    now = {note["package"]: note["version"] for note in toolbox.recipe.plugins}
    then = {note["package"]: note["version"] for note in stored}
    changed = {package for package in then.keys() & now.keys() if then[package] != now[package]}
    for package in sorted(changed):
        warnings.warn(
            f"the run began with {package} {then[package]} and continues with {now[package]}, "
            "so it may end otherwise than an unbroken run",
            stacklevel=2,
        )
    return changed


def another_run(cause: str) -> InputError:
    return InputError(
        f"belongs to another run: {cause}. Undo the change, or start afresh elsewhere"
    )
