"""A sandbox, and the recorded values."""

import os
from pathlib import Path

import pytest
import yaml


@pytest.fixture(scope="module", autouse=True)
def release_sandbox(tmp_path_factory):
    """Keep the user's cache and the checkout out of reach."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ELBA_CACHE", str(shared / "cache"))
        patch.chdir(tmp_path_factory.mktemp("release"))
        yield


@pytest.fixture(scope="session")
def recorded():
    """Return a function that reads an entry of a YAML file in this folder.

    With ELBA_RECORD=1, it first stores `current` as that entry, if that is given.
    """

    def read(file, key, current=None):
        path = Path(__file__).with_name(file)
        entries = yaml.safe_load(path.read_text("utf-8")) if path.exists() else {}
        if current is not None and os.environ.get("ELBA_RECORD") == "1":
            entries[key] = current
            text = yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=100)
            path.write_text(text, "utf-8")
        return entries[key]

    return read
