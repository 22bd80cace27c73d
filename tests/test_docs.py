"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import inspect
import re
import runpy
import shlex
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest

import pnn_deap as pnn
from pnn_deap.cli.main import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES += sorted(ROOT.glob("plugins/*/README.md"))
MAKER = SimpleNamespace(**runpy.run_path(str(ROOT / "docs/make_reference.py")))
MANUAL = "\n".join(p.read_text(encoding="utf-8") for p in PAGES if p.name not in MAKER.PAGES)
SHELL = "".join(re.findall(r"^```sh\n(.*?)^```", MANUAL, re.M | re.S))


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=name_of)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    exec(compile("\n".join(examples(page)), page.name, "exec"), vars(module(monkeypatch)))


def module(monkeypatch):
    """A real module, so that what a page defines can be pickled."""
    monkeypatch.setitem(sys.modules, "manual_page", ModuleType("manual_page"))
    return sys.modules["manual_page"]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("line", sorted(set(re.findall(r"^pnn-deap ([^>#\n]*)", SHELL, re.M))))
def test_the_commands_are_spelt_as_the_parser_takes_them(line):
    build_parser().parse_args(shlex.split(line))


@pytest.mark.parametrize("page", MAKER.PAGES)
def test_the_reference_is_as_the_code_would_write_it(page):
    stored = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert stored == MAKER.PAGES[page](), "run: python docs/make_reference.py"


def test_a_public_member_without_a_docstring_stops_the_reference(monkeypatch):
    monkeypatch.setattr(pnn.Study, "forgotten", lambda self: None, raising=False)
    with pytest.raises(ValueError, match=r"Study\.forgotten is public, and has no docstring"):
        MAKER.api()


def test_the_reference_has_every_name_that_the_manual_imports():
    imports = re.findall(r"from pnn_deap\S* import ([\w, ]+)", MANUAL)
    shown = {name for names in imports for name in names.split(", ")}
    shown |= {*re.findall(r"\bpnn\.(\w+)", MANUAL), *re.findall(r"\bplot_\w+", MANUAL)}
    assert shown - {name for named in MAKER.importable().values() for name in named} == set()


@pytest.mark.parametrize("kind", MAKER.listed_classes(), ids=lambda kind: kind.__name__)
def test_the_reference_has_every_member_that_the_manual_shows(kind):
    after_a_dot = re.findall(r"[\w)\]]\.([a-z]\w*)", MANUAL)
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", MANUAL, re.M))
    shown = {*after_a_dot, *re.findall(r"`(\w+)", first_cells)}
    if kind.__name__ in MAKER.ONLY_MEMBERS:
        shown = set(re.findall(rf"{kind.__name__.lower()}\.(\w+)", MANUAL))
    assert shown & members_of(kind) - set(re.findall(r"\w+", entries_for(kind))) == set()


def members_of(kind):
    ours = filter(MAKER.is_ours, kind.__mro__)
    return {
        name
        for each in ours
        for name in [*vars(each), *re.findall(r"self\.(\w+)", inspect.getsource(each))]
    }


def entries_for(kind):
    """The reference's text on a class, and on the classes whose members it also has."""
    names = [each.__name__ for each in kind.__mro__]
    if kind.__name__ == "Context":
        names.append("Genotype")
    entries = (ROOT / "docs/api.md").read_text(encoding="utf-8").split("\n### `")
    return " ".join(entry for entry in entries if entry.split("`")[0] in names)
