"""Every genotype, encoding, preset and interface beside its fastest peer, the worst ratio first.

    python -m experiments.benchmarks [--quick] [--only PATTERN]

Run it on an idle machine. It needs the bench and onnx extras; pyoperon joins in if installed.
"""

import re
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from experiments.benchmarks.command_rows import command_rows
from experiments.benchmarks.generated import NOISE
from experiments.benchmarks.harness import (
    duration,
    make_parser,
    print_header,
    print_machine,
    print_row,
    quiet_peers,
    times,
)
from experiments.benchmarks.kernel import print_kernels
from experiments.benchmarks.model_rows import file_rows, predict_rows
from experiments.benchmarks.paper_speed import scaled_speed_up
from experiments.benchmarks.search_rows import TIME_LIMIT, fit_rows, generation_rows, network_rows

_BAR = {"leave": False, "disable": None}
NOTES = f"""
- A ratio above 1 means that we are slower, and is in bold. ≥ marks a fit that a {TIME_LIMIT} s limit stopped.
- Errors are on new rows unless they say otherwise. The noise alone has an RMSE of {NOISE}.
- A generation: our set-up counts, and if our networks are the smaller the ratio rises in proportion.
- A network: a short search's time over the networks that it evaluated, with the error that it reached. Where a preset trains each network, the peer is one fit of 200 L-BFGS iterations.
- A fit: the MLP takes 500 L-BFGS iterations, on the quicker of one thread and all. It is not tuned.
- onnxruntime runs our own export. The peers of save, load and export handle an MLP as wide, and check nothing.
- Commands: `run` and `fit` also draw figures, and `fit` makes trial fits for a held-out error. The scripts do neither.
- Memory is a command's peak. For other rows it is the peak rise in this process, sampled every 5 ms, which misses reused memory."""  # noqa: E501


def in_process_rows(quick, folder):
    yield from generation_rows(quick)
    yield from network_rows(quick)
    yield from fit_rows(quick)
    yield from predict_rows(quick, folder)
    yield from file_rows(quick, folder)


def ratio(ours, peer):
    if ours.nodes and peer.nodes:
        return 1 / scaled_speed_up((peer.seconds, peer.nodes), (ours.seconds, ours.nodes))
    return ours.seconds / peer.seconds


def compare(row):
    """Return the ratio to the fastest peer, and the row's cells."""
    ours = row.ours()
    peers = {name: peer() for name, peer in row.peers.items()}
    fastest, *others = sorted(peers, key=lambda name: peers[name].seconds)
    worst = ratio(ours, peers[fastest])
    shown = "≥ " * ours.cut_short + times(worst)
    return worst, [
        row.name,
        f"**{shown}**" if worst > 1 else shown,
        _cell(ours),
        f"{fastest}: {_cell(peers[fastest])}",
        "; ".join(f"{times(ratio(ours, peers[n]))} {n}: {_cell(peers[n])}" for n in others),
    ]


def _cell(measure):
    parts = duration(measure.seconds), f"{measure.megabytes:,.0f} MB", measure.note
    return ", ".join(filter(None, parts))


def main(argv=None):
    parser = make_parser(__doc__)
    parser.add_argument(
        "--only",
        type=re.compile,
        default="",
        metavar="PATTERN",
        help='a regular expression for the rows\' names, such as "^predict|^command|kernel"',
    )
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as temporary, quiet_peers():
        folder = Path(temporary)
        rows = [*in_process_rows(args.quick, folder), *command_rows(args.quick, folder)]
        rows = [row for row in rows if args.only.search(row.name)]
        if not rows and not args.only.search("kernel"):
            parser.error(f"no row's name matches {args.only.pattern!r}; --quick shows the names")
        optional = ["pyoperon"] if find_spec("pyoperon") else []
        print_machine(args.quick, "neat-python", "pygad", "onnxruntime", *optional)
        if rows and not args.quick:
            for row in tqdm([*in_process_rows(True, folder)], "warming up", **_BAR):
                compare(row)
        results = [compare(row) for row in tqdm(rows, "timing", **_BAR)]
    if results:
        columns = "Work", "Our time / peer's", "Ours", "Fastest peer", "Other peers"
        print_header("Beside the fastest peer, the worst ratio first", *columns)
        for _, cells in sorted(results, reverse=True):
            print_row(*cells)
        print(NOTES)
    if args.only.search("kernel"):
        print_kernels(args.quick)


if __name__ == "__main__":
    main()
