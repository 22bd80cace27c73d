"""The manual's examples run, and its links lead somewhere."""

import re
import runpy
import sys
from pathlib import Path
from types import ModuleType

import pytest

import pnn_deap as pnn

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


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


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in pnn.__all__ if f"`{name}" not in reference] == []
    assert all(getattr(pnn, name) for name in pnn.__all__)


@pytest.mark.parametrize("page", ["api.md", "parts.md"])
def test_the_reference_is_as_the_code_would_write_it(page):
    written = runpy.run_path(str(ROOT / "docs/make_reference.py"))["PAGES"][page]()
    stored = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert stored == written, "run: python docs/make_reference.py"
