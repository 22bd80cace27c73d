"""When a run ends."""

from dataclasses import dataclass

from pnn_deap.checks import number, whole_number
from pnn_deap.evolution.state import State
from pnn_deap.toolbox import Toolbox


@dataclass(frozen=True)
class Stops:
    generations: int
    target: float | None
    patience: int | None
    time_limit: float | None

    @classmethod
    def choose(
        cls,
        toolbox: Toolbox,
        generations: int | None,
        target: float | None,
        patience: int | None,
        time_limit: float | None,
    ) -> "Stops":
        """Check the caller's stops, and take the others from the problem and the preset."""
        preset = toolbox.preset
        # Whoever names the generations or a target wants them, not an early stop.
        if patience is None and generations is None and target is None:
            patience = preset.patience
        if target is None:
            target = preset.target if toolbox.problem.target is None else toolbox.problem.target
        return cls(
            whole_number("generations", preset.generations if generations is None else generations),
            None if target is None else number("target", target),
            None if patience is None else whole_number("patience", patience, 1),
            None if time_limit is None else number("time_limit", time_limit, 0),
        )

    def reason(self, state: State, elapsed: float, least_generations: int) -> str | None:
        if state.winner is not None and state.generation >= min(
            least_generations, self.generations
        ):
            return "target"
        if state.generation >= self.generations:
            return "generations"
        if self.patience and state.generation - state.improved_at >= self.patience:
            return "patience"
        if self.time_limit is not None and elapsed >= self.time_limit:
            return "time_limit"
        return None
