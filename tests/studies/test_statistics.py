import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import pnn_deap as pnn
from pnn_deap.studies import statistics
from pnn_deap.studies.run import Record
from pnn_deap.studies.store import Plan, Store, Terms


def study_of(errors, *, target=None, costs=None):
    """A study of made-up runs, from (problems, methods, seeds) errors."""
    problems, methods, seeds = np.shape(errors)
    terms = {f"p{i}": Terms("RMSE", target, 1000, None, False) for i in range(problems)}
    plan = Plan("0", terms, dict.fromkeys("abcdef"[:methods], ""), list(range(seeds)), [])
    store, errors = Store(None), np.moveaxis(errors, 2, 0).ravel()
    costs = np.full(errors.shape, 1000) if costs is None else np.moveaxis(costs, 2, 0).ravel()
    for key, (error, cost) in enumerate(zip(errors, costs)):
        solved = target is not None and error < target
        hit = {"solved": solved, "evaluations_to_target": cost if solved else None}
        store.put(str(key), Record(error=error, evaluations=cost, seconds=1, **hit), None)
        plan.keys.append(str(key))
    return pnn.Study(plan, store)


def test_a_medians_interval_lies_between_the_tabled_order_statistics():
    assert statistics.median(np.arange(1.0, 21)) == (10.5, 6, 15)
    assert statistics.median(np.array([1, 2, 3, 4, 5, math.inf])) == (3.5, 1, math.inf)
    assert math.isnan(statistics.median(np.arange(5.0)).low)


def test_success_and_expected_running_time_match_a_worked_example():
    study = study_of([[[0, 0, 9, 9]]], target=1, costs=[[[100, 300, 1000, 1000]]])
    row = study.summary().iloc[0]
    assert (row.success, row.ert) == (0.5, 1200)
    assert (row.success_low, row.success_high) == pytest.approx((0.150, 0.850), abs=1e-3)
    assert row.ert_low < 1200 and row.ert_high == math.inf  # a sixteenth of resamples all fail
    assert study_of([[[9, 9]]], target=1).summary().ert[0] == math.inf


def test_p_values_are_scipys_with_holms_correction():
    errors = np.random.default_rng(0).normal(size=(2, 3, 12)) + np.c_[[0, 0.5, 3]]
    tests = study_of(errors).tests()
    expected = [
        stats.wilcoxon(e[i], e[j]).pvalue for e in errors for i, j in ((0, 1), (0, 2), (1, 2))
    ]
    assert list(tests["p"]) == pytest.approx(expected)
    assert list(tests["p_adjusted"]) == pytest.approx(multipletests(expected, method="holm")[1])
    assert tests["effect"][0] == pytest.approx(np.mean(errors[0, 0][:, None] < errors[0, 1]))
    assert list(tests["better"].fillna("")) == ["", "a", "b"] * 2
    assert list(study_of(errors).tests(baseline="c")["better"]) == ["a", "b"] * 2


def test_runs_that_meet_the_target_are_judged_by_their_cost_and_not_their_error():
    errors = [[[0.9] * 8, [0.1] * 7 + [5]]]
    tests = study_of(errors, target=1, costs=[[range(10, 18), [500] * 7 + [5]]]).tests()
    assert tests.loc[0, ["measure", "wins", "better"]].tolist() == ["evaluations_to_target", 8, "a"]


def test_the_better_method_is_the_one_that_the_test_favours():
    gaps = np.append(np.linspace(1, 2, 48), -np.linspace(0.001, 0.002, 52))
    errors = [np.full(100, 5.0), 5 + gaps]
    for order, winner, sign in (errors, "a", 1), (errors[::-1], "b", -1):
        study = study_of([order])
        row = study.tests().iloc[0]
        assert (row.better, row.wins - row.losses) == (winner, -4 * sign)
        # The 52 small gaps take the ranks 1 to 52, which add up to 1,378 of 5,050.
        assert row.rank_biserial == pytest.approx(sign * (5050 - 2 * 1378) / 5050)
        assert "may win fewer" in str(study)


def test_equal_runs_do_not_differ():
    row = study_of([[[1, 2, 3]] * 2]).tests().iloc[0]
    assert (row.p, row.ties, row.effect) == (1, 3, 0.5)


@pytest.mark.parametrize("target", [None, 1.0])
def test_identical_methods_differ_no_more_often_than_the_level(target):
    rng, alarms, uncorrected, studies = np.random.default_rng(0), 0, 0, 100
    for _ in range(studies):
        errors = rng.lognormal(size=(2, 1, 16)) * rng.lognormal(size=(2, 3, 16))
        tests = study_of(errors, target=target, costs=rng.integers(1, 9, errors.shape)).tests()
        alarms += tests["better"].notna().any()
        uncorrected += (tests["p"] < 0.05).any()
    assert alarms <= stats.binom.ppf(0.95, studies, 0.05) < uncorrected


def test_ranks_are_means_over_problems():
    ranks = study_of([[[3, 3], [1, 1], [2, 2]], [[3, 3], [1, 1], [1, 1]]]).ranks()
    assert ranks["mean"].to_dict() == {"b": 1.25, "c": 1.75, "a": 3}
    assert list(ranks.index) == ["b", "c", "a"]


@pytest.mark.parametrize("tests", [1, 10, 100])
def test_the_seeds_needed_are_the_fewest_at_which_a_clean_sweep_passes(tests):
    needed = statistics.seeds_needed(tests)
    enough, too_few = (stats.wilcoxon(np.arange(1, n + 1)).pvalue for n in (needed, needed - 1))
    assert enough * tests < 0.05 <= too_few * tests
