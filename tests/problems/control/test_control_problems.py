import ctypes
import math
import pickle
import subprocess

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.integrate import solve_ivp

import pnn_deap as pnn
from pnn_deap.cli.main import main
from pnn_deap.export import export_model
from pnn_deap.networks.graph import GraphNetwork
from pnn_deap.networks.projection.network import ProjectionNetwork
from pnn_deap.plots.rollout import plot_rollout
from pnn_deap.problems.control.gym import Gym
from pnn_deap.problems.control.poles import Poles


class Rule:
    """A controller that is no network."""

    def __init__(self, step, reset=lambda: None):
        self.step, self.reset = step, reset


def linear(problem, *weights):
    return GraphNetwork.from_matrix(problem.scaling, ["linear"], [[0, *weights, 0]])


def lagrange(_, state, force, masses, lengths):
    """The equations of motion of uniform rods on a cart, as one linear system."""
    angles, spins = state[2::2], state[3::2]
    inertia = np.diag([1 + masses.sum(), *(4 / 3 * masses * lengths**2)])
    inertia[0, 1:] = inertia[1:, 0] = masses * lengths * np.cos(angles)
    push = force + (masses * lengths * spins**2 * np.sin(angles)).sum()
    torques = 9.8 * masses * lengths * np.sin(angles) - 2e-6 * spins
    return np.column_stack([state[1::2], np.linalg.solve(inertia, [push, *torques])]).ravel()


@pytest.mark.parametrize("asked, applied", [(1.5, 1.5), (-99, -10), (0, 10 / 256)])
@pytest.mark.parametrize("poles", [1, 2])
def test_the_poles_follow_the_equations_of_motion(poles, asked, applied):
    seen = Poles(poles=poles).rollout(Rule(lambda _: [asked])).observations
    start = [0, 0, math.radians(4.0156), 0, 0, 0][: 2 + 2 * poles]
    rods = np.array([0.1, 0.01][:poles]), np.array([0.5, 0.05][:poles])
    exact = solve_ivp(lagrange, (0, 0.04), start, args=(applied, *rods), rtol=1e-11, atol=1e-13)
    np.testing.assert_allclose(seen[2], exact.y[:, -1], rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize("poles, degrees", [(1, 12), (2, 36)])
def test_an_episode_ends_at_the_failure_angle_or_the_end_of_the_track(poles, degrees):
    problem, idle = Poles(poles=poles), Rule(lambda _: [0])
    for index, limit in (0, 2.4), (2 * poles, math.radians(degrees)):
        start = np.eye(2 + 2 * poles)[index]
        assert problem.lasts(idle, -0.9 * limit * start, 1) == 1
        assert problem.lasts(idle, -1.01 * limit * start, 1) == 0
    assert problem.lasts(Rule(lambda _: [math.nan]), problem.start, 5) == 0


@pytest.mark.parametrize("seed", range(4))
def test_compiled_episodes_last_as_long_as_stepped_ones(seed):
    problem, rng = Poles(poles=1, velocities=False, steps=300), np.random.default_rng(seed)
    nodes = rng.normal(size=(2, 3)), [3, 5], [0.1, 0.2], rng.normal(size=2)
    for network in (
        GraphNetwork.layered(problem.scaling, [3], feedback=True, seed=seed),
        ProjectionNetwork.from_nodes(*nodes, problem.scaling),
    ):
        assert problem.error(network) == problem.error(Rule(network.step, network.reset)) < 300


def test_a_known_controller_solves_one_pole_and_most_unseen_starts():
    problem = pnn.make_problem("poles(poles=1)")
    good = linear(problem, 1, 0.8, 3, 2)
    assert problem.error(good) == 0
    assert problem.test(good) < 0.3
    assert problem.test(linear(problem, 0, 0, -1, 0)) == 1


@pytest.mark.parametrize(
    "problem, cause",
    [
        ("poles(poles=3)", "poles"),
        ("poles(half_lengths=[0.5])", "list of 2"),
        ("poles(poles=1, angle=20)", "angle"),
        (pnn.use("gym", id="Nothing-v0"), "cannot make"),
        (pnn.use("gym", id="FrozenLake-v1"), "only a Box"),
        (pnn.use("gym", id="CartPole-v1", observe=[0, 4]), "an observation"),
        (pnn.use("gym", id="CartPole-v1", observe=[]), "each observation once"),
    ],
)
def test_bad_settings_are_refused(problem, cause):
    with pytest.raises(pnn.InputError, match=cause):
        pnn.make_problem(problem)


@pytest.mark.parametrize("id", ["CartPole-v1", "Acrobot-v1", "Pendulum-v1"])
def test_the_error_is_minus_gymnasiums_return(id):
    import gymnasium

    problem = Gym(id=id, max_steps=60)
    network = GraphNetwork.layered(problem.scaling, [2], seed=1)
    environment = gymnasium.make(id, max_episode_steps=60)
    (observation, _), total, over = environment.reset(seed=7), 0, [False]
    while not any(over):
        action = network.predict([observation.astype(float)])
        action = action.astype(np.float32) if id == "Pendulum-v1" else action[0]
        observation, reward, *over, _ = environment.step(action)
        total += reward
    assert problem.call(network, 7) == pytest.approx(-total)
    assert pickle.loads(pickle.dumps(problem)).call(network, 7) == problem.call(network, 7)


def test_observations_are_scaled_and_hidden_ones_bring_memory():
    car = Gym(id="MountainCarContinuous-v0", max_steps=200)
    assert 0.002 < car.scaling.input_scale[1] < 0.03  # its speed is at most 0.07
    assert not car.feedback and -90 < car.target < -89.999
    blind = Gym(id="CartPole-v1", observe=[0, 2])
    assert blind.feedback and blind.scaling.input_names == ("observation0", "observation2")


@pytest.mark.parametrize("id", ["Pendulum-v1", "Acrobot-v1", "CartPole-v1"])
def test_the_c_export_takes_raw_observations_and_gives_the_same_legal_actions(id, tmp_path):
    problem = Gym(id=id, max_steps=50)
    count = problem.n_outputs
    weights = np.zeros((count, 1 + problem.n_inputs + 2 * count))
    weights[:, problem.n_inputs] = np.linspace(4, -4, count)  # push along the last velocity
    weights[-1, -1] = 0.3  # and remember a little
    pnn.save(GraphNetwork.from_matrix(problem.scaling, ["linear"] * count, weights), tmp_path / "m")
    controller = pnn.load(tmp_path / "m")
    rollout = problem.rollout(controller)
    export_model(controller, tmp_path / "m.c")
    subprocess.run(["cc", "-shared", "-fPIC", "m.c", "-o", "m.so", "-lm"], cwd=tmp_path, check=True)
    step = ctypes.CDLL(tmp_path / "m.so").pnn_predict
    step.argtypes = [np.ctypeslib.ndpointer(float)] * 3
    state, outputs, actions = np.zeros(2), np.zeros(3), []
    for observation in rollout.observations:
        choice = step(observation, outputs, state)
        actions.append(choice if problem.scaling.classes else outputs[0])
    np.testing.assert_allclose(actions, rollout.actions[:, 0], atol=1e-6)
    assert np.ptp(actions) > 0
    assert id != "Pendulum-v1" or np.abs(actions).max() == 2


def test_the_command_tests_the_winner_and_draws_its_episode(tmp_path, capsys):
    assert not main(
        ["run", "poles(poles=1, steps=50)", "--seed", "0", "--out", str(tmp_path / "r")]
    )
    assert "Test: share of 625 unseen starts" in capsys.readouterr().out
    assert (tmp_path / "r" / "rollout.png").stat().st_size > 10_000


def test_a_rollout_figure_shows_each_observation_and_the_force():
    problem = Poles(poles=1, steps=40)
    ax = plot_rollout(
        problem, Rule(lambda seen: [99 * seen[2] + 20 * seen[3]]), Figure().subplots(5)
    )
    assert [each.get_ylabel() for each in ax] == [
        "position",
        "velocity",
        "angle1",
        "spin1",
        "force",
    ]
    assert ax[2].lines[0].get_ydata()[0] == pytest.approx(math.radians(4.0156))
    assert ax[0].get_title() == "balanced for 40 of 40 steps"
