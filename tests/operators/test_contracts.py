"""Every installed part keeps the contract of its kind."""

import pytest

from pnn_deap import registry
from pnn_deap.testing import check_plugin

PARTS = [part for kind in registry.KINDS for part in registry.installed(kind)]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: f"{part.kind}-{part.name}")
def test_an_installed_part_keeps_its_contract(part):
    report = check_plugin(part.qualified_name, part.kind)
    assert part.summary()
    # A note would mean that an operator never acted, or that a selection favours nobody.
    assert bool(report.notes) == (part.name == "uniform"), report.notes
