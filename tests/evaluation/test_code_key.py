"""A run belongs to the code that made it, and its plans to its seed."""

import json

import pytest

import elba_pl
from elba_pl.evaluation import provenance
from elba_pl.storage import own_code
from elba_pl.storage.errors import ElbaError


@pytest.fixture
def evaluate(data, monkeypatch):
    def run(code, **settings):
        monkeypatch.setattr(provenance, "code_hash", lambda: code)
        return elba_pl.evaluate(data=data, split="valid_seen", agent="stop", limit=2, **settings)

    return run


def test_an_edit_changes_the_hash_unless_it_only_shows_results(tmp_path, monkeypatch):
    monkeypatch.setattr(own_code, "_ROOT", tmp_path)

    def after_writing(name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
        return own_code.code_hash.__wrapped__()

    before = after_writing("agent/decoding.py")
    assert after_writing("report/page.py") == before != after_writing("sim/driver.py")


def test_other_code_gets_another_folder(evaluate):
    assert evaluate("old").folder == evaluate("old").folder != evaluate("new").folder


def test_a_named_run_of_other_code_is_shown_with_a_note(evaluate, tmp_path, caplog):
    evaluate("old", out=tmp_path)
    evaluate("new", out=tmp_path)
    assert "made by other code" in caplog.text
    assert json.loads((tmp_path / "metrics.json").read_text())["provenance"]["code_hash"] == "old"


def test_other_code_does_not_finish_a_run(evaluate, tmp_path):
    evaluate("old", out=tmp_path)
    (tmp_path / "metrics.json").unlink()
    with pytest.raises(ElbaError, match="other code began"):
        evaluate("new", out=tmp_path)


@pytest.mark.slow
def test_the_seed_reaches_the_planner(data, tmp_path):
    def plans(seed):
        settings = {"follow": "plans", "ask": "never", "plan_samples": 1, "max_traj_steps": 1}
        result = elba_pl.evaluate(data=data, split="valid_seen", seed=seed, **settings)
        return [each.first_plan for each in result.episodes]

    assert plans(0) != plans(1)
