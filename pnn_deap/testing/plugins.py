"""`check_plugin`: works out what a part is, and holds it to the contract of its kind."""

import inspect
from collections.abc import Callable
from typing import Any

from pnn_deap import registry
from pnn_deap.checks import unknown
from pnn_deap.errors import InputError
from pnn_deap.genotypes.base import Genotype
from pnn_deap.losses.base import Loss
from pnn_deap.networks.base import Network
from pnn_deap.presets import Preset
from pnn_deap.problems.base import Problem
from pnn_deap.settings import Use, one_use
from pnn_deap.streams import preserved_globals
from pnn_deap.testing.choosing import check_choosing
from pnn_deap.testing.contract import Report
from pnn_deap.testing.encodings import check_encoding
from pnn_deap.testing.genotypes import check_genotype
from pnn_deap.testing.losses import check_loss
from pnn_deap.testing.networks import check_network
from pnn_deap.testing.presets import check_preset
from pnn_deap.testing.problems import check_problem
from pnn_deap.testing.subject import Subject
from pnn_deap.testing.transfers import check_transfer
from pnn_deap.testing.variation import check_variation

_CONTRACTS: dict[str, Callable[[Subject, Report], None]] = {
    "encoding": check_encoding,
    "mutation": check_variation,
    "crossover": check_variation,
    "selection": check_choosing,
    "survival": check_choosing,
    "genotype": check_genotype,
    "preset": check_preset,
    "problem": check_problem,
    "loss": check_loss,
    "transfer": check_transfer,
    "network": check_network,
}


def check_plugin(part: Any, kind: str | None = None, *, genotype: Any = None) -> Report:
    """Hold a part to the contract of its kind, and return the rules that it kept.

    `part` is a name, a `use(...)`, or a plain callable or object; `kind` is worked out if it is
    left out. An operator is tried under every preset and encoding that it accepts, on `genotype`:
    by default the projection network or, failing that, the first genotype that meets its `needs`.
    Raises `ContractError`, an `AssertionError`, at the first broken rule.
    """
    __tracebackhide__ = True
    chosen = one_use("part", part)
    kind = kind or _kind(chosen)
    if kind not in _CONTRACTS:
        raise unknown("kind", kind, _CONTRACTS)
    if isinstance(chosen.part, str):
        source = registry.find(kind, chosen.part)
        report, loaded = Report(source.label), source.load()
    else:
        report, loaded = Report(f"the {kind} {chosen.name!r}"), chosen.part
    with preserved_globals():
        _CONTRACTS[kind](Subject(kind, chosen, loaded, genotype), report)
    return report


def _kind(chosen: Use) -> str:
    part = chosen.part
    if isinstance(part, str):
        kinds = registry.kinds_of(part)
        if not kinds:
            names = (each.name for kind in registry.KINDS for each in registry.installed(kind))
            raise unknown("part", part, names)
        # A mutation and a transfer function are both called "gaussian"; the mutation is meant.
        if len(kinds) > 1 and kinds != ["mutation", "transfer"]:
            groups = " and the ".join(map(registry.plural, kinds))
            raise InputError(f"{part!r} is among the {groups}; give its kind")
        return kinds[0]
    for kind, parent in (
        ("genotype", Genotype),
        ("problem", Problem),
        ("loss", Loss),
        ("network", Network),
    ):
        if issubclass(part if isinstance(part, type) else type(part), parent):
            return kind
    if isinstance(part, Preset):
        return "preset"
    if hasattr(part, "decode") or hasattr(part, "encode"):
        return "encoding"
    if callable(part):
        given = [
            name
            for name, each in inspect.signature(part).parameters.items()
            if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
            and each.default is each.empty
            and name not in (*chosen.settings, "rng", "context")
        ]
        if not given:
            return "encoding" if hasattr(part(**chosen.settings), "decode") else "problem"
        if given == ["z"]:
            return "transfer"
        if given[1:2] == ["problem"]:
            return "preset"
        if given[1:2] in (["k"], ["n"]):
            return "selection"
        if len(given) <= 3:
            return ("mutation", "crossover", "survival")[len(given) - 1]
    raise InputError(f"cannot tell what {chosen.name!r} is; give its kind, such as kind='mutation'")
