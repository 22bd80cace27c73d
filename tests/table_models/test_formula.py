"""A formula reads a cell as `predict` does, or else raises."""

import numpy as np
import pandas as pd
import pytest

import pnn_deap as pnn

USUAL = {"city": "Leeds", "code": "07", "lift": "yes", "paid": "no", "re": 1.0}
EMPTY = [None, np.nan, pd.NA, "", " ", "NA", "n/a", "?", "-", "Unknown", "#DIV/0!"]
SPELLINGS = {
    "city": ["York", "york", "York ", "\ufeffYORK", "newyork", "New\xa0York", "Ko\u0308ln", "Hull"],
    "code": ["02", "2", 2, 2.0, "2.00", "002", "1.5", 1.5, "1.500", 20, "a", "10", "010", 1],
    "lift": ["Yes", "y", True, 1, 1.0, "off", False, "0", "Maybe", "perhaps"],
    "paid": ["YES", "t", True, np.True_, 1, "No ", "0.0", False, 0.5],
    "re": [3, np.float32(0.5)],
}


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    effects = {
        "city": {"Leeds": 0, "York": 5, "New York": 9, "K\xf6ln": -4, None: 2},
        "code": {"07": 0, "02": 3, "1.50": -2, "10": 6, "A": 8},
        "lift": {"yes": 1, "no": -3, "maybe": 4},
        "paid": {"yes": 2, "no": 0},
    }
    X = pd.DataFrame({name: rng.choice([*each], 400) for name, each in effects.items()})
    y = sum(
        np.array([each[cell] for cell in X[name].replace({np.nan: None})])
        for name, each in effects.items()
    )
    X["re"] = rng.normal(size=400)
    return pnn.PNNRegressor(generations=1, random_state=0).fit(X, y + X["re"])


def by_formula(model, row):
    exec(model.formula(), scope := {"row": row})
    return scope["prediction"]


@pytest.mark.parametrize("column", SPELLINGS)
def test_every_spelling_gives_what_predict_gives(model, column):
    rows = [USUAL | {column: cell} for cell in SPELLINGS[column] + EMPTY]
    expected = [model.model_.predict(row)[0] for row in rows]
    assert np.ptp(expected) > 1
    assert [by_formula(model, row) for row in rows] == pytest.approx(expected)


def test_a_number_in_text_is_not_guessed(model):
    with pytest.raises(TypeError):
        by_formula(model, USUAL | {"re": "1.234"})
