"""What every problem offers a genotype."""

from abc import ABC, abstractmethod

from pnn_deap.networks.base import Network
from pnn_deap.networks.scaling import Scaling


class Problem(ABC):
    """A task for networks of `n_inputs` inputs and `n_outputs` outputs.

    `error_name` is what logs call its error, and `target` is the error that counts as solved, or
    None. `feedback` says whether a network may have memory, `noisy` whether the error varies by
    chance, and `exact` whether the targets hold no noise.
    """

    n_inputs: int
    n_outputs: int  # of the network: two classes need only one
    error_name: str
    exact: bool = False  # whether its targets are said to hold no noise
    feedback: bool = False  # whether a network for it may have memory
    noisy: bool | None = False  # whether its error varies by chance; if None, a run finds out
    target: float | None = None  # an error that counts as solved, for every preset
    paper_target: float | None = None  # the stop of the source's own experiment

    @property
    @abstractmethod
    def scaling(self) -> Scaling:
        """The scaling that suits gradient training: standardised, with wild inputs clipped."""

    @property
    def paper_scaling(self) -> Scaling:
        """The paper's geometry: inputs span [-1, 1], and outputs keep their zero."""
        return self.scaling

    def check_searchable(self) -> None:  # noqa: B027  (a search simply calls `error`)
        """Raise an `InputError` if a search would minimise something other than `error`."""

    @abstractmethod
    def error(self, network: Network) -> float:
        """Return the unpenalised error over everything that was given. Lower is better."""
