import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pnn_deap as pnn
from pnn_deap.settings import Linear, Use, parse_uses, use

numbers = st.floats(allow_nan=False, allow_infinity=False)
values = st.one_of(
    st.integers(),
    numbers,
    st.booleans(),
    st.none(),
    st.text(max_size=8),
    st.builds(Linear, numbers, numbers),
    st.tuples(st.integers(), st.integers()),
    st.dictionaries(st.text(max_size=3), numbers, max_size=2),
)
uses = st.builds(
    Use,
    st.sampled_from(["gray", "my-plugin", "pnn-deap:bit_flip", "a.b"]),
    st.dictionaries(st.sampled_from(["rate", "bits", "scales"]), values),
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(uses, max_size=3))
def test_a_spelling_reads_back_as_the_same_parts(parts):
    assert parse_uses(", ".join(map(str, parts))) == parts


def test_text_as_people_type_it():
    assert parse_uses(" a ( x = sus, y=true , z=Linear(1, 0)) ,b() ") == [
        Use("a", {"x": "sus", "y": True, "z": Linear(1.0, 0.0)}),
        Use("b"),
    ]


@pytest.mark.parametrize(
    "text", ["gray(12)", "gray(bits=12", "gray(bits=1+)", "(bits=1)", "a(x=print(1))", "a;b"]
)
def test_unreadable_text_is_refused_with_an_example(text, capsys):
    with pytest.raises(pnn.InputError, match=r"cannot read .* 'gray\(bits=12\)'"):
        parse_uses(text)
    assert capsys.readouterr().out == ""


def test_use_adds_to_earlier_settings_and_unwraps_numpy_scalars():
    chosen = use(use("a", x=1, y=2), y=np.int64(3))
    assert str(chosen) == "a(x=1, y=3)"


def test_linear_runs_from_start_to_end():
    assert [Linear(3, 1).at(progress) for progress in (0, 0.25, 1)] == [3, 2.5, 1]
    with pytest.raises(pnn.InputError, match="Linear's end"):
        Linear(0, float("nan"))


def test_a_schedule_follows_the_toolbox_progress():
    seen = []

    def spy(individual, *, amount):
        seen.append(amount)
        return (individual,)

    toolbox = pnn.make_toolbox("xor", preset="paper", mutate=use(spy, amount=Linear(10, 20)))
    for toolbox.progress in (0, 0.5, 1):
        toolbox.mutate(toolbox.individual())
    assert seen == [10, 15, 20]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"mutate": "bit_flip(rat=0.1)"}, "'bit_flip'.*unknown setting 'rat'; did you mean 'rate'"),
        ({"mutate": "bit_flip(rate=2)"}, "rate is 2; pass a number from 0 to 1"),
        ({"mutate": "bit_flip(rate=Linear(0, -1))"}, "rate is -1"),
        ({"mutate": "bit_flip(rng=1)"}, "unknown setting 'rng'"),
        ({"mutate": "gaussian(sigma=big)"}, "sigma is 'big'"),
        ({"select": "tournament(size=0)"}, "size is 0"),
        ({"select": "roulette(selector=suss)"}, "did you mean 'sus'"),
        ({"select": lambda population, k, size: population}, "needs the setting 'size'"),
        ({"select": "tournament, uniform"}, "which names 2; pass exactly one"),
        ({"encoding": "gray(bit=12)"}, "did you mean 'bits'"),
        ({"encoding": "gray(bits=0)"}, "bits is 0"),
        ({"encoding": "real(bits=8)"}, "unknown setting 'bits'"),
        ({"genotype": "pnn(max_node=3)"}, "did you mean 'max_nodes'"),
    ],
)
def test_a_bad_setting_is_refused_when_the_toolbox_is_made(parts, message):
    with pytest.raises(pnn.InputError, match=message):
        pnn.make_toolbox("xor", preset="paper", **parts)
