"""A run belongs to the code that made it, and its plans to its seed."""

import pytest

import elba_pl
from elba_pl.storage import hashing
from elba_pl.storage.errors import ElbaError


@pytest.fixture
def evaluate(data, monkeypatch):
    def run(code, **settings):
        monkeypatch.setattr("elba_pl.evaluation.evaluate.code_hash", lambda: code)
        return elba_pl.evaluate(data=data, split="valid_seen", agent="stop", limit=2, **settings)

    return run


def test_an_edit_changes_the_hash_unless_it_only_shows_results(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "_ROOT", tmp_path)

    def after_writing(name):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(name)
        return hashing.code_hash.__wrapped__()

    before = after_writing("agent/decoding.py")
    assert after_writing("report/page.py") == before != after_writing("sim/driver.py")
    before = after_writing("weights/belief/model.safetensors")
    assert before != after_writing("weights/commander.npz") != after_writing("weights/minilm.npz")


def test_other_code_gets_another_folder(evaluate):
    assert evaluate("old").folder == evaluate("old").folder != evaluate("new").folder


@pytest.mark.parametrize("is_finished", [True, False])
def test_other_code_leaves_a_run_as_it_is(evaluate, tmp_path, is_finished):
    evaluate("old", out=tmp_path)
    episodes = tmp_path / "episodes.jsonl"  # with episodes that the same code would play again
    episodes.write_text(episodes.read_text().replace('"ended_by":"stop"', '"ended_by":"crashed"'))
    if not is_finished:
        (tmp_path / "metrics.json").unlink()
    before = hashing.hash_files(tmp_path.glob("*.json*"))
    with pytest.raises(ElbaError, match="other code made"):
        evaluate("new", out=tmp_path)
    assert (
        hashing.hash_files(tmp_path.glob("*.json*")) == before and "crashed" in episodes.read_text()
    )


def test_the_seed_reaches_the_planner(data, weights):
    def plans(seed):
        settings = {"weights": weights, "plan_samples": 1, "max_traj_steps": 1}
        result = elba_pl.evaluate(data=data, split="valid_seen", seed=seed, **settings)
        return [each.first_plan for each in result.episodes]

    assert plans(0) != plans(1)
