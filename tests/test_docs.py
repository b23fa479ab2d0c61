"""The examples in the README, the manual and the docstrings all run."""

import doctest
import inspect
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import lifestep

ROOT = Path(__file__).parent.parent
RECIPES = ROOT / "docs/recipes.md"
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {RECIPES})]
IMPORTS, *SECTIONS = RECIPES.read_text("utf-8").split("\n## ")
NEEDS = {"embedding.md": ["numba"]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(text, name, names):
    test = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


def transcripts(page):
    text = page.read_text("utf-8") if isinstance(page, Path) else page
    return re.findall(r"^```pycon\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if transcripts(page)], ids=lambda page: page.name
)
def test_page(page):
    for module in NEEDS.get(page.name, []):
        pytest.importorskip(module, reason="needs the extra test-embedding")
    check("\n".join(transcripts(page)), page.name, {})


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_recipe(section):
    text = "\n".join(transcripts(IMPORTS + section))
    assert transcripts(section)
    if "import jax" not in text:
        check(text, RECIPES.name, {})
    elif find_spec("jax"):  # apart, since its threads would make later tests' forks unsafe
        Path("recipe.txt").write_text(text, "utf-8")
        subprocess.run([sys.executable, "-m", "doctest", "recipe.txt"], check=True)
    else:
        pytest.skip("needs the extra test-embedding")


PUBLIC = {name: getattr(lifestep, name) for name in lifestep.__all__}
METHODS = {f"World.{name}": member for name, member in vars(lifestep.World).items()}
DOCSTRINGS = {name: inspect.getdoc(thing) or "" for name, thing in (PUBLIC | METHODS).items()}


@pytest.mark.parametrize("name", [name for name, text in DOCSTRINGS.items() if ">>>" in text])
def test_docstring(name):
    check(DOCSTRINGS[name], name, dict(PUBLIC))
