"""How a network with memory behaves in the first steps, which a long sequence shows only once.

Networks that agree on all the rest of a stream can differ there. Of those, prefer the one that
gives the rarer answer only on evidence: started in mid-stream, it raises no false alarm.
"""

from dataclasses import replace

import numpy as np

from pnn_deap.networks.graph.network import GraphNetwork
from pnn_deap.networks.graph_training import GraphTrainable
from pnn_deap.networks.samples import Samples

_RESTARTS = 200
_STEPS = 4  # after each restart


class Openings:
    """Short stretches of yes-or-no sequences, each run from a zero state."""

    def __init__(self, samples: Samples) -> None:
        assert samples.starts is not None
        ends = np.append(samples.starts[1:], len(samples))
        places = np.concatenate(
            [np.arange(a, b - _STEPS + 1) for a, b in zip(samples.starts, ends)]
        )
        places = places[:: 1 + len(places) // _RESTARTS]
        stretches = samples.take((places[:, None] + np.arange(_STEPS)).ravel())
        self._stretches = replace(stretches, starts=_STEPS * np.arange(len(places)))
        yes_share = samples.targets.mean(axis=1, keepdims=True)
        self._usual = yes_share > 0.5
        # A false alarm is the rarer answer where the usual one is right. It weighs more the rarer
        # that answer is, and nothing where both are equally common.
        self._alarm_weights = np.abs(2 * yes_share - 1) * ((stretches.targets > 0.5) == self._usual)

    def false_alarms(self, network: GraphNetwork) -> float:
        """Return the mean number of false alarms after a restart."""
        if not (network.has_feedback and len(self._stretches)):
            return 0.0
        answers = GraphTrainable(network, self._stretches).outputs(network.weights) > 0.5
        return (
            float(self._alarm_weights[answers != self._usual].sum()) * _STEPS / len(self._stretches)
        )
