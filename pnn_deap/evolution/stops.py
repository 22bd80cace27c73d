"""When a run ends."""

from dataclasses import dataclass

from pnn_deap.binding.aliases import Toolbox
from pnn_deap.checks import checked_time_limit, number, whole_number
from pnn_deap.evolution.state import State

_IDLE_GENERATIONS = 1000  # without one new individual, a budget would never be spent


@dataclass(frozen=True)
class Stops:
    generations: int | None  # None where a budget alone ends the run
    evaluations: int | None
    target: float | None
    patience: int | None
    time_limit: float | None

    @classmethod
    def choose(
        cls,
        toolbox: Toolbox,
        generations: int | None,
        evaluations: int | None,
        target: float | None,
        patience: int | None,
        time_limit: float | None,
    ) -> "Stops":
        """Check the caller's stops, and take the others from the problem and the preset."""
        preset = toolbox.preset
        # Whoever names a length or a target wants it, not an early stop.
        if patience is None and generations is None and evaluations is None and target is None:
            patience = preset.patience
        if generations is None and evaluations is None:
            generations = preset.generations
        if target is None:
            target = preset.target if toolbox.problem.target is None else toolbox.problem.target
        return cls(
            None if generations is None else whole_number("generations", generations),
            None if evaluations is None else whole_number("evaluations", evaluations, 1),
            None if target is None else number("target", target),
            None if patience is None else whole_number("patience", patience, 1),
            checked_time_limit(time_limit),
        )

    def reason(self, state: State, elapsed: float, least_generations: int) -> str | None:
        ended = None
        if self.evaluations is not None and state.evaluations >= self.evaluations:
            ended = "evaluations"
        elif self.generations is not None and state.generation >= self.generations:
            ended = "generations"
        if state.winner is not None and (ended or state.generation >= least_generations):
            return "target"
        if ended:
            return ended
        if self.patience and state.generation - state.improved_at >= self.patience:
            return "patience"
        if self.generations is None and state.generation - state.busy_at >= _IDLE_GENERATIONS:
            return "converged"
        if self.time_limit is not None and elapsed >= self.time_limit:
            return "time_limit"
        return None
