"""What an exported model takes and gives, in any format."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pnn_deap.errors import InputError
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.graph.kernels import TRANSFERS
from pnn_deap.networks.projection.network import ProjectionNetwork

if TYPE_CHECKING:
    from pnn_deap.files.features import Features


@dataclass(frozen=True)
class Interface:
    """A network and, if it was fitted on a table, the handling of that table's columns."""

    network: ProjectionNetwork | GraphNetwork
    features: "Features | None" = None

    @classmethod
    def of(cls, model: Any) -> Self:
        model = getattr(model, "model_", model)
        if getattr(model, "kind", None) == "table":
            return cls(model.network, model.features)
        if not isinstance(model, ProjectionNetwork | GraphNetwork):
            raise InputError(
                f"cannot export a {type(model).__name__}; pass a network, a fitted estimator "
                "or a model from `pnn-deap fit`"
            )
        return cls(model)

    def __post_init__(self) -> None:
        if not isinstance(self.network, ProjectionNetwork | GraphNetwork):
            raise InputError(f"cannot export a {type(self.network).__name__}, which is a plugin's")
        if plugins := set(getattr(self.network, "transfers", ())) - set(TRANSFERS):
            name = min(plugins)
            raise InputError(
                f"cannot export the transfer function {name!r}; exports have {', '.join(TRANSFERS)}"
            )

    @property
    def inputs(self) -> list[tuple[str, str]]:
        """The name and the meaning of each input, in order."""
        if self.features is None:
            return [(str(name), "the number") for name in self.network.scaling.input_labels]
        return list(zip(self.features.names, self.features.meanings))

    @property
    def levels(self) -> dict[str, dict[str, float]]:
        """For each input that stands for a category, its value for each level."""
        from pnn_deap.files.features.kinds import Text

        return {
            name: dict(zip(column.levels, values))
            for column in (self.features.used if self.features else ())
            if isinstance(column, Text)
            for name, values in zip(column.names(), column.table().T.tolist())
        }

    @property
    def classes(self) -> list[Any]:
        """The labels as `predict` gives them; none if the network predicts numbers."""
        return np.asarray(self.network.scaling.classes or ()).tolist()

    @property
    def outputs(self) -> list[str]:
        """The name of each number that comes out: an output, or the class of a probability."""
        return [str(name) for name in self.classes or self.network.scaling.output_labels]

    @property
    def remembered(self) -> list[int]:
        """The signals that make up the state: those read at the next step."""
        if not isinstance(self.network, GraphNetwork):
            return []
        return np.unique(self.network.sources[self.network.delays == 1]).tolist()
