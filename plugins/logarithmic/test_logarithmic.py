import math

import pytest
from pnn_deap_logarithmic import Logarithmic

import pnn_deap as pnn
from pnn_deap.testing import check_plugin

MU = pnn.Field("mu", 0, 100)


def test_it_keeps_the_contract():
    check_plugin("logarithmic")


def test_three_steps_over_a_range_of_sinh_3():
    code, field = Logarithmic(bits=2), pnn.Field("x", 0, math.sinh(3))
    values = [code.decode(field, gene) for gene in (0b00, 0b01, 0b11, 0b10)]
    assert values == pytest.approx([0, 1.1752012, 3.6268604, 10.0178749])


def test_over_half_of_the_levels_of_mu_are_below_ten():
    # 255 * asinh(10) / asinh(100) = 144.3, so levels 0 to 144.
    assert sum(Logarithmic().decode(MU, gene) < 10 for gene in range(256)) == 145


def test_a_knee_of_zero_is_refused():
    with pytest.raises(pnn.InputError, match="knee is 0"):
        pnn.make_toolbox("f1", encoding="logarithmic(knee=0)")


def test_it_learns_by_name():
    toolbox = pnn.make_toolbox("f1", preset="paper", encoding="logarithmic", seed=0)
    errors = pnn.evolve(toolbox, generations=200).logbook.select("error")
    assert errors[-1] < 0.7 * errors[0]
