"""The contract of encodings."""

from dataclasses import replace

from pnn_deap.binding.parts import make_encoding
from pnn_deap.binding.signatures import parameters
from pnn_deap.settings import use
from pnn_deap.testing.cases import PNN, check_runs, preset_cases, problems
from pnn_deap.testing.contract import ContractError, Report
from pnn_deap.testing.genes import check_genes
from pnn_deap.testing.subject import Subject

_WIDTHS = (5, 13, 24)


def check_encoding(subject: Subject, report: Report) -> None:
    with report.rule("draws, encodes, decodes and mutates"):
        encoding = make_encoding(subject.use)
    check_genes(encoding, report)
    takes_bits = encoding is not subject.part and "bits" in parameters(subject.part)
    widths = _WIDTHS if takes_bits and "bits" not in subject.use.settings else ()
    for bits in widths:
        try:
            check_genes(make_encoding(use(subject.use, bits=bits)), report)
        except ContractError:
            raise
        except ValueError as error:
            report.notes.append(f"it refuses {bits} bits: {error}")
    cases = preset_cases(subject.genotype or PNN, problems())
    check_runs([replace(case, encoding=subject.use) for case in cases], report)
