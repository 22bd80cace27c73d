"""What is believed of a graph network's weights before any data: its weight decay."""

import math

import numpy as np

from pnn_deap.checks import Floats
from pnn_deap.networks.graph.network import GraphNetwork
from pnn_deap.networks.samples import Samples

_BIAS_SHARE = 0.1  # of a weight's decay: a bias only places a node, and may be large
# Under a loss without a noise scale, such as the log loss:
_LOGIT_DECAY = 1.5
_LOGIT_DECAY_ROWS = 2000  # with more rows than this it weakens, so that boundaries can be sharp
_TARGET_SLACK = 300  # the decay is at most the total loss that meets the target, over this
# Under the other losses:
_WEIGHT_VARIANCE = 2.0
_MOST_NOISE = 0.25  # an untrained network's misses are not noise, and must not flatten it
_TARGET_NOISE = 10  # the noise counts as at most this many times the error that the run wants
_SIGMOID_FLOOR = 1e-4  # or the sigmoids of an exact fit saturate, and can no longer be pruned
# A needless loop's further decay is the first of these times the noise, up to the second.
_LOOP_DECAY, _MOST_LOOP_NOISE = 150, 1e-3
_GOOD_FIT = 0.1  # the mean squared miss below which loops count as needless


def weight_decay(
    network: GraphNetwork, samples: Samples, outputs: Floats, target: float | None, yes_or_no: bool
) -> Floats:
    """Return a normal prior's pull on each weight, which is in proportion to the noise.

    It is eased where it would keep the error `target` out of reach.
    """
    shares = np.where(network.sources > 0, 1.0, _BIAS_SHARE)
    if not samples.loss.has_noise_scale:
        rows = float(samples.weights.sum())
        allowed = max(target, 1e-12) * rows / _TARGET_SLACK if target else math.inf
        return shares * min(_LOGIT_DECAY * min(1, _LOGIT_DECAY_ROWS / rows), allowed)
    wanted = math.inf  # the target, as a noise like `Samples.dispersion`
    if target:
        share = min(max(target / samples.in_error_units(1.0), 1e-12), 1e3)
        wanted = share**2 if samples.loss.is_squared else share
    dispersion = samples.dispersion(outputs)
    floor = min(_SIGMOID_FLOOR, wanted / 4) if yes_or_no else 1e-20
    noise = min(_MOST_NOISE, _TARGET_NOISE**samples.loss.degree * wanted, dispersion) + floor
    loops = _LOOP_DECAY * min(noise, _MOST_LOOP_NOISE) * needless_loops(network, dispersion)
    return noise / _WEIGHT_VARIANCE * shares + loops


def needless_loops(network: GraphNetwork, mean_square: float) -> np.ndarray:
    """Mark the connections from a node to itself or an earlier one. Every loop has one.

    A loop that the data do not need makes the state drift on new streams, so these are
    discouraged; but only once the fit is good, or a loop that is needed would never form.
    """
    backward = network.sources > network.scaling.n_inputs + network.targets
    return backward & (mean_square < _GOOD_FIT)
