"""A graph network written out as equations."""

from typing import TYPE_CHECKING

import numpy as np

from pnn_deap.networks.graph.transfers import formula

if TYPE_CHECKING:
    from pnn_deap.networks.graph.network import GraphNetwork

_WELL_KNOWN = {"linear", "tanh"}  # transfer functions that need no definition


def equations(network: "GraphNetwork") -> str:
    """Return an equation for each node, in the user's units."""
    scaling, labels = network.scaling, network.signal_labels
    hidden, base = network.n_hidden, 1 + scaling.n_inputs
    offsets = np.concatenate([[0], scaling.input_offset, [0] * hidden, scaling.output_offset])
    scales = np.concatenate([[1], scaling.input_scale, [1] * hidden, scaling.output_scale])
    # A node reads (signal - offset) / scale, which is a weight on the signal and a constant.
    weights = network.weights / scales[network.sources]
    constants = np.where(network.sources == 0, weights, -weights * offsets[network.sources])
    lines = [
        f"Graph network, {'with feedback' if network.has_feedback else 'feed-forward'}. "
        f"Inputs used: {len(network.used_inputs)} of {scaling.n_inputs}; hidden nodes: {hidden}; "
        f"connections: {network.n_connections}; parameters: {network.n_parameters}."
    ]
    for j, (first, _, end, _) in enumerate(network.tables[0]):
        names = [
            labels[source] + "[t-1]" * delay
            for source, delay in zip(network.sources[first:end], network.delays[first:end].tolist())
        ]
        is_bias = network.sources[first:end] == 0
        terms = [(w, name) for w, name, bias in zip(weights[first:end], names, is_bias) if not bias]
        constant = constants[first:end].sum()
        scale, offset = scales[base + j], offsets[base + j]
        if network.transfers[j] == "linear":
            right = _sum([(scale * w, name) for w, name in terms], scale * constant + offset)
        else:
            right = _sum([(scale, f"{network.transfers[j]}({_sum(terms, constant)})")], offset)
        lines.append(f"  {labels[base + j]} = {right}")
    defined = sorted(set(network.transfers) - _WELL_KNOWN, reverse=True)
    lines += [f"{name}(z) = {formula(name)}" for name in defined if formula(name)]
    if network.has_feedback:
        fed_back = np.unique(network.sources[network.delays == 1])
        starts = ", ".join(f"{labels[s]} = {offsets[s]:.5g}" for s in fed_back)
        lines.append(f"[t-1] is the step before. Before the first step, {starts}.")
    return "\n".join(lines)


def _sum(terms: list[tuple[float, str]], constant: float) -> str:
    parts = [(w, name if abs(w) == 1 else f"{abs(w):.5g}*{name}") for w, name in terms]
    if constant or not parts:
        parts.append((constant, f"{abs(constant):.5g}"))
    text = "".join(f" {'-' if w < 0 else '+'} {part}" for w, part in parts)
    return text.removeprefix(" + ") if text.startswith(" + ") else "-" + text.removeprefix(" - ")
