"""What every experiment is given: its size, a way to sweep seeds, and a place for its results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from experiments.sweep import sweep
from pnn_deap.plots.figures import png
from pnn_deap.plots.wiring import plot_wiring


@dataclass
class Study:
    folder: Path
    quick: bool
    executor: Any = None

    def size(self, full, quick):
        return quick if self.quick else full

    def seeds(self, function, count):
        """Return `function(seed)` for the seeds 0, 1, … In quick mode there is only one."""
        return sweep(function, range(self.size(count, 1)), self.executor)

    def table(self, name, title, header, rows):
        """Print a Markdown table, and write it to NAME.md."""
        lines = [header, ["---"] * len(header), *rows]
        cells = [[f"{c:.3g}" if isinstance(c, float) else str(c) for c in line] for line in lines]
        text = f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)
        (self.folder / f"{name}.md").write_text(text, encoding="utf-8")
        print(text, flush=True)

    def figure(self, name, width=6.4, height=4.2):
        return png(self.folder / f"{name}.png", width, height)

    def wirings(self, name, networks):
        """Draw networks side by side, each under its caption."""
        with self.figure(name, 5 * len(networks), 3.8) as figure:
            panels = figure.subplots(1, len(networks), squeeze=False)[0]
            for ax, (caption, network) in zip(panels, networks.items()):
                plot_wiring(network, ax).set_title(f"{caption}\n{ax.get_title()}", fontsize=10)


def tally(outcomes):
    outcomes = list(outcomes)
    return f"{sum(map(bool, outcomes))} of {len(outcomes)}"
