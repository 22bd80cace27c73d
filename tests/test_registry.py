import subprocess
import sys
from functools import partial

import pytest
from deap import tools

import pnn_deap as pnn
from pnn_deap import registry
from pnn_deap.operators.mutation import bit_flip


def paper(**parts):
    return pnn.make_toolbox("f1(side=5)", preset="paper", seed=0, **parts)


def test_built_in_parts_come_through_entry_points():
    part = registry.find("mutation", "bit_flip")
    assert (part.package, part.version) == ("pnn-deap", pnn.__version__)
    assert part.entry.group == "pnn_deap.mutations"
    assert part.load() is bit_flip
    assert registry.find("mutation", "PNN_deap:bit_flip") == part


def test_only_what_is_asked_for_is_imported():
    script = (
        "import sys; from pnn_deap import registry; registry.installed('mutation');"
        "registry.find('encoding', 'gray').load(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "pnn_deap.encodings.bits" in modules
    assert not {"pnn_deap.encodings.real", "pnn_deap.operators", "numba"} & set(modules)


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        ("encoding", "grey", "unknown encoding 'grey'; did you mean 'gray'.*bcd, binary"),
        ("encoding", "GRAY", "did you mean 'gray'"),
        ("encoding", "other:gray", "unknown encoding 'other:gray'"),
        ("mutation", "blend", "among the crossovers, not the mutations.*bit_flip"),
        ("mutations", "bit_flip", "unknown kind 'mutations'; did you mean 'mutation'"),
    ],
)
def test_an_unknown_name_suggests_the_nearest_and_lists_the_rest(kind, name, message):
    with pytest.raises(pnn.InputError, match=message):
        registry.find(kind, name)


@pytest.mark.parametrize("operator", ["bit_flip", bit_flip, partial(bit_flip, rate=0.1)])
def test_an_unfit_operator_is_refused_with_what_does_work(operator):
    with pytest.raises(pnn.InputError, match=r"bit strings.*gaussian.*encodings: bcd, binary"):
        paper(encoding="real", mutate=operator)


def test_the_recipe_holds_the_parts_in_use_and_makes_the_same_toolbox():
    toolbox = paper(encoding="real", select="tournament(size=2)")
    names = {note["name"] for note in toolbox.recipe.plugins}
    assert {"f1", "pnn", "real", "point_mutation", "tournament"} <= names
    assert not {"binary", "bit_flip", "sigma_truncation"} & names
    again = pnn.make_toolbox(**toolbox.recipe.settings, seed=0)
    runs = [pnn.evolve(each, generations=5).population for each in (toolbox, again)]
    assert runs[0] == runs[1]


def test_the_presets_operators_keep_their_aliases_when_replaced():
    toolbox = paper(mutate="add_random(rate=1)", genotype="pnn(initial_nodes=(3, 3))")
    assert len(toolbox.mutate(toolbox.individual())[0]) == 4
    assert len(toolbox.add_random(toolbox.individual())[0]) == 4
    assert len(toolbox.delete_worst(toolbox.individual(), rate=1)[0]) == 2


def test_a_plain_function_keeps_the_batched_evaluation(monkeypatch):
    def renew(individual, *, rng, context):
        individual[0] = context.random_node(rng)
        return (individual,)

    toolbox = paper(mate=[], mutate=renew, select=pnn.use(tools.selTournament, tournsize=2))
    cache = toolbox.context.learner
    batches, errors = [], cache.errors
    monkeypatch.setattr(toolbox.context.genotype, "network", None)  # the slow path builds networks
    monkeypatch.setattr(cache, "errors", lambda batch: batches.append(len(batch)) or errors(batch))
    pnn.evolve(toolbox, population_size=20, generations=3, target=0)
    assert [size for size in batches if size > 1] == [20] * 4


def listed_node(individual):
    individual[0] = list(individual[0])
    return (individual,)


def emptied(individual):
    individual.clear()
    return (individual,)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"mutate": lambda individual: None}, "mutation '<lambda>' returned None"),
        ({"mutate": listed_node}, "'listed_node' returned an invalid individual: node 0"),
        ({"mutate": ["bit_flip", emptied]}, "'emptied' returned an invalid individual: it has 0"),
        ({"mate": lambda a, b: (a,)}, r"crossover .* returns the tuple \(a, b\)"),
        ({"select": lambda population, k: population[:1]}, "selection .* list of k = 50"),
        ({"mutate": lambda: None}, r"must be a function that takes \(individual\)"),
        ({"encoding": object()}, "lacks the method 'draw'"),
        ({"genotype": dict}, "'dict' must be a subclass"),
    ],
)
def test_a_faulty_part_is_named_in_a_run(parts, message):
    with pytest.raises(pnn.PluginError, match=message):
        pnn.evolve(paper(**parts), generations=2)


def test_a_faulty_encoding_takes_the_blame_itself():
    class Wide(pnn.BitEncoding):
        def draw(self, field, rng):
            return 2**self.bits

    with pytest.raises(pnn.PluginError, match="encoding 'Wide' drew an invalid gene: 256"):
        paper(encoding=Wide)


def test_packages_are_scanned_again_only_for_an_unknown_name(monkeypatch):
    scans, scan = [], registry.entry_points
    registry.installed("preset")
    monkeypatch.setattr(registry, "entry_points", lambda: scans.append(1) or scan())
    pnn.make_toolbox("f1(side=5)", preset="cma", seed=0)
    assert "preset" in registry.kinds_of("cma") and not scans
    assert registry.kinds_of("not_installed") == [] and len(scans) == 1
