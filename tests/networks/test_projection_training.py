from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import block_diag

from pnn_deap.losses.log_loss import LogLoss
from pnn_deap.losses.squared import Squared
from pnn_deap.networks.blocks import Block, BlockDiagonal
from pnn_deap.networks.evidence import Posterior
from pnn_deap.networks.projection.conversion import local_network
from pnn_deap.networks.projection.fit import ProjectionFit
from pnn_deap.networks.projection.left_out import left_out_outputs
from pnn_deap.networks.projection.model import Model, Rows
from pnn_deap.networks.projection.prior import wiring_cost
from pnn_deap.networks.samples import Samples
from pnn_deap.networks.scaling import Scaling
from pnn_deap.networks.training import levenberg_marquardt, quasi_newton

BEND, TRENDS = np.array([0, 0.2, 0, 0]), np.array([0, 0, 0, 1.0])
READS = np.array([[1, 0, 0, 0, 0, 1], [0, 1, 1, 0, 1, 1], [1, 1, 0, 1, 1, 1]])


def example(outputs, classify, rows=700):
    rng = np.random.default_rng(0)
    normal = rng.normal
    model = Model(
        nodes=normal(size=READS.shape) * READS,
        v=normal(size=(3, outputs)),
        linear=normal(size=(4, outputs)) * [[1], [1], [0], [1]],
        bias=normal(size=outputs),
        relevance=np.array([0.7, 1.2, 0.9, 1]),
        h=1.4,
        noise=1.0,
        spreads=np.ones(3),
    )
    targets = np.eye(max(outputs, 2))[-outputs:, rng.integers(max(outputs, 2), size=rows)]
    loss = LogLoss() if classify else Squared()
    samples = Samples(normal(size=(4, rows)), targets.copy(), rng.random(rows), loss)
    return model, Rows.of(samples, BEND, TRENDS, False)


@pytest.mark.parametrize("coupled", [True, False])
@pytest.mark.parametrize(("outputs", "classify"), [(1, False), (2, False), (1, True), (3, True)])
def test_derivatives_match_finite_differences_of_the_finished_network(outputs, classify, coupled):
    model, rows = example(outputs, classify)
    fit, samples = ProjectionFit(model, rows, coupled, len(rows)), rows.samples

    def forward(parameters):
        network = local_network(
            fit.model_at(parameters), Scaling.identity(4, outputs), BEND, TRENDS, False
        )
        return network.forward(samples.inputs.T).T

    steps = 1e-6 * np.eye(len(fit.start))
    jacobian = np.array([forward(fit.start + e) - forward(fit.start - e) for e in steps]) / 2e-6
    now = forward(fit.start)
    np.testing.assert_allclose(fit.run(fit.start).outputs, now, atol=1e-4)
    slope = np.einsum("akn,kn->a", jacobian, samples.derivatives(now)[0])
    np.testing.assert_allclose(fit.gradient(fit.start), slope, atol=1e-4 * abs(slope).max())
    if coupled:
        np.testing.assert_allclose(fit.normal_equations(fit.start)[0], slope, atol=0.02)
    p = samples.expected(now)
    bend = np.eye(outputs)[:, :, None] * (p if classify else np.ones_like(p))
    bend -= classify * p[:, None] * p[None]
    wanted = np.einsum("akn,kln,bln->ab", jacobian, bend * samples.weights, jacobian)
    for span, block in fit.curvature(fit.start):
        rough = not coupled and span.start == fit.n_links  # h's own block ignores the signs of v
        np.testing.assert_allclose(block, wanted[span, span], 0.2 * rough, 1e-4 * wanted.max())


@pytest.mark.parametrize(("outputs", "classify"), [(2, False), (1, True), (3, True), (7, True)])
@pytest.mark.parametrize("size", [1, 200])
def test_the_quick_loss_and_slopes_are_the_losses_own(outputs, classify, size):
    samples = example(outputs, classify)[1].samples
    sums = size * np.random.default_rng(1).normal(size=(outputs, len(samples))).astype("f4")
    loss, slopes = samples.loss_and_slopes(sums)
    assert loss == pytest.approx(samples.total_loss(sums.astype(float)), rel=1e-6)
    np.testing.assert_allclose(slopes, samples.derivatives(sums.astype(float))[0], 1e-5, 1e-6)


def test_packed_blocks_multiply_like_the_whole_matrix():
    rng = np.random.default_rng(0)
    squares = [np.tril(rng.normal(size=(size, size))) for size in (3, 1, 20)]
    packed = BlockDiagonal(list(map(Block, [slice(0, 3), slice(3, 4), slice(4, 24)], squares)))
    whole, vector = block_diag(*squares), rng.normal(size=24)
    np.testing.assert_allclose(packed.times(vector), whole @ vector)
    np.testing.assert_allclose(packed.transposed_times(vector), whole.T @ vector)


def test_leaving_a_row_out_is_exact_for_ridge_regression():
    model, rows = example(1, False, rows=12)
    rows = Rows.of(replace(rows.samples, weights=np.ones(12)), 0 * BEND, 0 * TRENDS, False)
    A, y = np.vstack([rows.samples.inputs, np.ones(12)]).T, rows.samples.targets[0]

    def ridge(kept):
        return np.linalg.solve(A[kept].T @ A[kept] + np.eye(5), A[kept].T @ y[kept])

    weights = ridge(slice(None))
    model = model.only([])._replace(linear=weights[:4, None], bias=weights[4:])
    fit = ProjectionFit(model, rows, True, 12)
    found = left_out_outputs(fit, Posterior(fit.curvature(fit.start), np.ones(6)))
    wanted = [A[n] @ ridge(np.arange(12) != n) for n in range(12)]
    np.testing.assert_allclose(found[0], wanted, atol=1e-4)


def test_the_evidence_of_independent_parameters():
    blocks = [Block(slice(0, 1), np.array([[3.0]])), Block(slice(1, 2), np.zeros((1, 1)))]
    posterior = Posterior(blocks, np.ones(2))
    np.testing.assert_allclose(posterior.determined(), [0.75, 0], atol=1e-5)
    assert posterior.occam_cost() == pytest.approx(np.log(2), abs=1e-5)


def test_a_cut_weight_is_made_up_for_by_its_twin():
    covariance = np.array([[1.0, -0.9, 0], [-0.9, 1.0, 0], [0, 0, 1.0]])
    posterior = Posterior([Block(slice(0, 3), np.linalg.inv(covariance))], np.zeros(3))
    kept = posterior.zeroed(np.array([0.5, 2.0, 0.1]), np.array([1.0, 1.0, 0.0]))
    np.testing.assert_allclose(kept, [0, 2.45, 0.1], atol=1e-4)


def test_wiring_costs_the_log_of_the_ways_to_choose_it():
    model = example(1, False)[0].only([0, 1])  # 3 of the 4 inputs; then 1 and 2 of those 3
    assert wiring_cost(model) == pytest.approx(np.log(4 * 3 * 3))


class Bowl:
    curvature, lowest = np.array([[2.0, 1.0], [1.0, 2.0]]), np.array([1.0, -1.0])

    def loss(self, parameters):
        return 0.5 * (parameters - self.lowest) @ self.gradient(parameters)

    def gradient(self, parameters):
        return self.curvature @ (parameters - self.lowest)

    def loss_and_gradient(self, parameters):
        return self.loss(parameters), self.gradient(parameters)

    def normal_equations(self, parameters):
        return self.gradient(parameters), self.curvature


def test_a_bound_holds_and_the_other_weights_make_up_for_it():
    bounds = np.zeros(2), np.full(2, np.inf)
    found = levenberg_marquardt(Bowl(), np.array([3.0, 3.0]), steps=30, bounds=bounds)
    np.testing.assert_allclose(found.parameters, [0.5, 0], atol=1e-4)


def test_quasi_newton_finds_the_minimum_with_weight_decay():
    roots = [Block(slice(i, i + 1), np.array([[0.5]])) for i in range(2)]
    found = quasi_newton(Bowl(), np.array([3.0, 3.0]), roots, 30, np.ones(2), np.zeros(2))
    np.testing.assert_allclose(found.parameters, [0.5, -0.5], atol=1e-4)
