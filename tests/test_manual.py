"""The manual's links lead somewhere, and the flags and targets that it names exist."""

import re

import pytest
from paths import CHECKOUT

from elba_pl.cli.main import _COMMANDS, main

PAGES = [
    *sorted(CHECKOUT.glob("docs/*.md")),
    *(CHECKOUT / name for name in ("README.md", "CONTRIBUTING.md", "elba_pl/weights/README.md")),
]
# Those of pip, docker, srun, torchrun and TEACh's runner.
FOREIGN_FLAGS = """no-deps target rm init gpus kill-on-bad-exit ntasks-per-node nnodes
nproc-per-node node-rank master-addr model-module model-class model-api-host-and-port model-dir"""


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"(?s)```.*?```", "", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def flags_in(text):
    return {each.replace("_", "-") for each in re.findall(r"(?<![\w-])--([a-z][\w.-]*\w)", text)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(CHECKOUT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_pages_that_the_source_names_exist():
    patterns = ("elba_pl/**/*.py", "experiments/**/*.yaml", "notebooks/*.ipynb", "cluster/*")
    for file in (each for pattern in patterns for each in CHECKOUT.glob(pattern)):
        for path, anchor in re.findall(r"\b(docs/[\w-]+\.md)#?([\w-]*)", read(file)):
            assert (CHECKOUT / path).exists(), f"{file}: {path}"
            assert not anchor or anchor in anchors(CHECKOUT / path), f"{file}: {path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", read(CHECKOUT / "README.md")))
    assert listed == {page.name for page in CHECKOUT.glob("docs/*.md")}


def test_named_flags_and_targets_exist(capsys):
    for command in _COMMANDS:
        with pytest.raises(SystemExit):
            main([*command, "--help"])
    known = flags_in(capsys.readouterr().out) | set(FOREIGN_FLAGS.split())
    makefile = set(re.findall(r"[\w-]+", read(CHECKOUT / "Makefile")))
    for page in PAGES:
        assert flags_in(read(page)) <= known, page.name
        assert set(re.findall(r"(?m)(?:^|`)make ([a-z][\w-]+)", read(page))) <= makefile, page.name
