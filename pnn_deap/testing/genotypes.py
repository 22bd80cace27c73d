"""The contract of genotypes."""

from dataclasses import replace
from random import Random

import numpy as np

from pnn_deap.files.models import from_record, to_record
from pnn_deap.genotypes.base import Genotype
from pnn_deap.networks.base import Network
from pnn_deap.testing.cases import Case, all_cases, check_runs, of_length, snapshot
from pnn_deap.testing.contract import Report, require
from pnn_deap.testing.subject import Subject


def check_genotype(subject: Subject, report: Report) -> None:
    with report.rule("builds a toolbox from each of its presets"):
        is_class = isinstance(subject.part, type) and issubclass(subject.part, Genotype)
        require(is_class, "it must be a subclass of pnn_deap.Genotype")
        cases = all_cases(subject.use)
        require(cases, "it has no presets; the default must be called 'hybrid'")
        working = {case.preset for case in cases}
        for preset in {"hybrid", *subject.part.presets(cases[0].problem)} - working:
            replace(cases[0], preset=preset, encoding=None).toolbox()  # raises the reason
    for case in cases:
        _check_individuals(case, report)
    check_runs([case for case in cases if case.encoding is None], report)


def _check_individuals(case: Case, report: Report) -> None:
    context, twin, rng = case.toolbox().context, case.toolbox().context, Random(0)
    problem, where = case.problem, str(case)
    with report.rule("makes valid individuals", where):
        individuals = [context.new_individual(rng), of_length(context, context.min_nodes, rng)]
        for fault in map(context.fault, individuals):
            require(fault is None, f"a new individual is invalid: {fault}")
    with report.rule("one seed gives one result", where):
        require(twin.new_individual(Random(0)) == individuals[0], "new individuals differ")
    before = snapshot(individuals)
    rows = np.random.default_rng(0).uniform(-1, 1, (5, problem.n_inputs))
    with report.rule("expresses genes as one network that fits the problem", where):
        network = context.network(individuals[0])
        require(isinstance(network, Network), f"`network` returned a {type(network).__name__}")
        outputs = network.forward(rows)
        wanted = (len(rows), problem.n_outputs)
        require(outputs.shape == wanted, f"the outputs have shape {outputs.shape}, not {wanted}")
        again = twin.network(individuals[0]).forward(rows)
        require(_equal(outputs, again), "the same genes gave another network")
    with report.rule("its networks are saved, and predict without it", where):
        restored = from_record(to_record(network)).forward(rows)
        require(_equal(outputs, restored), "a saved network predicts other values")
    with report.rule("a fitness depends on the genes and the data alone", where):
        together = context.fitnesses(individuals)
        alone = [twin.fitnesses([each])[0] for each in reversed(individuals)][::-1]
        require(_equal(together, alone), f"{together} in a batch, but {alone} one by one")
        require(snapshot(individuals) == before, "evaluating an individual edited it")


def _equal(a: object, b: object) -> bool:
    return np.array_equal(np.asarray(a), np.asarray(b), equal_nan=True)
