from itertools import pairwise
from types import SimpleNamespace

import numpy as np

from pnn_deap.plots.figures import png
from pnn_deap.plots.fit import plot_predicted
from pnn_deap.plots.front import plot_front


def test_the_labels_of_house_prices_do_not_overlap(tmp_path):
    prices = np.linspace(140_000, 525_000, 50)
    with png(tmp_path / "fit.png", 4.8) as figure:
        ax = plot_predicted(prices, prices, figure.subplots())
    boxes = [label.get_window_extent() for label in ax.get_xticklabels()]
    assert len(boxes) >= 3
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_the_line_of_a_front_leaves_out_sizes_that_are_worse_than_a_smaller_one(tmp_path):
    networks = [SimpleNamespace(n_hidden=size) for size in range(4)]
    with png(tmp_path / "front.png") as figure:
        dots, line = plot_front(networks, [5, 2, 4, 1], figure.subplots()).lines
    assert (list(dots.get_xdata()), list(line.get_xdata())) == ([0, 1, 2, 3], [0, 1, 3])
