import os
from pathlib import Path

import pytest
from hypothesis import settings
from stand_in import StandIn
from tiny import RECIPES, flags_of, unpack

from elba_pl.cli.main import main
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.synthetic.sample import generate_sample

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# They train, read real games or start processes.
SLOW_FIXTURES = {*RECIPES, "stream_weights", "real_corpus", "stand_in"}


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def sandbox(tmp_path_factory):
    """No test reads the user's cache or writes runs/ into the checkout."""
    with pytest.MonkeyPatch.context() as patch:
        if data := os.environ.get("ELBA_TEST_DATA"):
            patch.setenv("ELBA_TEST_DATA", str(Path(data).resolve()))
        base = tmp_path_factory.getbasetemp()  # parallel workers share the cache beside theirs
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("ELBA_CACHE", str(shared / "cache"))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "a sample"
    generate_sample(folder, games=12, seed=0)
    return folder


@pytest.fixture(scope="session")
def corpus(data):
    return Corpus(data)


def trained(recipe, data, folder):
    assert main(["train", "all", *flags_of(recipe), "--data", str(data), "--out", str(folder)]) == 0
    return folder


@pytest.fixture(scope="session")
def weights(data, tmp_path_factory):
    """The paper's agent, with the listening E.T. and the tracking Planner."""
    return trained("weights", data, tmp_path_factory.mktemp("weights"))


@pytest.fixture(scope="session")
def literal_weights(data, tmp_path_factory):
    """The paper's agent, by the paper's own recipe."""
    return trained("literal_weights", data, tmp_path_factory.mktemp("literal weights"))


@pytest.fixture(scope="session")
def goal_weights(data, tmp_path_factory):
    return trained("goal_weights", data, tmp_path_factory.mktemp("goal weights"))


@pytest.fixture(scope="session")
def stream_weights(tmp_path_factory):
    """The first release's stream Actioner and progress Planner."""
    return unpack("1.tar.xz", tmp_path_factory.mktemp("stored")) / "tiny-stream"


@pytest.fixture(scope="session")
def real_corpus(sandbox):
    if not (folder := os.environ.get("ELBA_TEST_DATA")):
        pytest.skip("ELBA_TEST_DATA names no folder of real games")
    return Corpus(Path(folder))


@pytest.fixture
def stand_in(data, tmp_path, monkeypatch):
    """The stand-in for Unity, over `data`. No test may leave one running."""
    yield (unity := StandIn(tmp_path / "unity", data, monkeypatch))
    assert not unity.survivors()
