"""The contract of presets."""

from pnn_deap import registry
from pnn_deap.errors import InputError, PluginError
from pnn_deap.settings import use
from pnn_deap.testing.cases import Case, check_run, problems
from pnn_deap.testing.contract import Report, require
from pnn_deap.testing.subject import Subject


def check_preset(subject: Subject, report: Report) -> None:
    """Run it on each built-in genotype that it accepts, with each sort of problem in turn."""
    installed = registry.installed("genotype")
    own = [part.qualified_name for part in installed if part.package == registry.OWN_PACKAGE]
    genotypes = [subject.genotype] if subject.genotype else own
    untried, refusal, ran = set(problems()), "it returned None every time", False
    for genotype in genotypes:
        cases = []
        for about, problem in problems().items():
            case = Case(about, problem, use(genotype), subject.use)
            with report.rule("builds a toolbox, or says that it does not suit", str(case)):
                try:
                    case.toolbox()
                except PluginError:
                    raise
                except InputError as error:
                    refusal = str(error)
                else:
                    cases.append(case)
        # Runs are slow, so each sort of problem gets one, and each genotype at least one.
        for case in [case for case in cases if case.about in untried] or cases[-1:]:
            check_run(case, report)
            untried.discard(case.about)
            ran = True
    with report.rule("suits some genotype and problem"):
        require(ran, refusal)
