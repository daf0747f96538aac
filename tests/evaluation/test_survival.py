"""Every requested episode appears exactly once, whatever happens to the run."""

import json
import signal

import forks
import interrupted
import outside
import pytest
from playing import SPLIT

from elba_pl.cli.main import main
from elba_pl.contracts.agent import Move
from elba_pl.report.run_folder import RunFolder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def out(data, weights, tmp_path_factory):
    folder = tmp_path_factory.mktemp("interrupted")
    assert forks.status(forks.launch(interrupted.__file__, data, weights, folder)) == 0
    return folder


@pytest.fixture(scope="module")
def found(out):
    return json.loads((out / "found.json").read_text())


def is_whole(out, name):
    files = ("manifest.json", "episodes.jsonl", "metrics.json")
    return all((out / name / f).read_bytes() == (out / "whole" / f).read_bytes() for f in files)


def test_a_command_repeats_byte_for_byte(out):
    records = RunFolder(out / "whole").records()
    assert len(records) == 9 and any(record.consultations for record in records)
    assert is_whole(out, "again")


def test_twenty_kills_at_random_moments_change_nothing(out, found):
    for number in range(found["rounds"]):
        assert is_whole(out, f"killed{number}")
        assert [path.name for path in (out / f"killed{number}").glob(".*.json*")] == []


@pytest.mark.parametrize(("name", "status"), [("terminated", 128 + signal.SIGTERM), ("full", 2)])
def test_sigterm_and_a_full_disk_fail_loudly_and_resume(out, found, name, status):
    assert found[name] == status
    assert {"episodes.jsonl", "metrics.json"} & set(found[f"{name} files"]) == {"episodes.jsonl"}
    assert is_whole(out, name)


def test_a_killed_preparation_keeps_the_games_that_it_finished(out, found):
    assert (found["cutting"], found["cut"]) == (-signal.SIGKILL, 5)
    assert is_whole(out, "prepared")


def test_commands_may_share_a_cache_and_even_a_folder(out, found):
    assert found["sharing"] == [0, 0, 0]
    assert is_whole(out, "a") and is_whole(out, "b")


def evaluate(data, out, agent, *more):
    flags = ["--data", data, "--out", out, "--split", SPLIT, "--batch-size", 4, "--agent", agent]
    return main(["eval", *map(str, flags), *more])


def test_a_crash_costs_one_episode_is_listed_and_is_retried(
    data, corpus, tmp_path, monkeypatch, capsys
):
    names = [each.instance_id for each in corpus.instances(SPLIT).instances]
    monkeypatch.setattr(outside.Brittle, "breaks_on", (names[1], names[-1]))
    assert evaluate(data, tmp_path, "outside.Brittle") == 1
    broken = json.loads((tmp_path / "metrics.json").read_text())
    assert broken["broken"] == dict.fromkeys(outside.Brittle.breaks_on, "ZeroDivisionError: a bug")
    assert list(broken["traj_stats"]) == names
    assert {name for name, r in broken["traj_stats"].items() if r["traj_len"] != 2} == {
        *broken["broken"]
    }
    said = capsys.readouterr().err
    assert said.count("Traceback") == 1 and f"{names[-1]}: ZeroDivisionError" in said

    monkeypatch.setattr(outside.Brittle, "breaks_on", ())
    assert evaluate(data, tmp_path, "outside.Brittle") == 0
    mended = json.loads((tmp_path / "metrics.json").read_text())
    assert json.loads((tmp_path / "timing.json").read_text())["episodes"] == 2
    assert not mended["broken"]
    assert mended["goal_condition_success"] == broken["goal_condition_success"]


def test_an_agent_that_never_starts_is_no_clean_zero(data, tmp_path, capsys, monkeypatch):
    assert evaluate(data, tmp_path, "outside.Stillborn") == 1
    assert "no weights" in capsys.readouterr().err
    monkeypatch.setattr(
        outside.Stillborn, "act", lambda _, frames: dict.fromkeys(frames, Move("Stop"))
    )
    assert evaluate(data, tmp_path, "outside.Stillborn") == 0


def test_a_run_in_which_all_crashes_still_has_its_metrics(data, tmp_path, monkeypatch):
    def act(self, frames):
        raise TimeoutError("the service is slow")

    monkeypatch.setattr(outside.Stillborn, "act", act)
    assert evaluate(data, tmp_path, "outside.Stillborn", "--benchmark", "tfd") == 1
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert metrics["broken"].keys() == metrics["traj_stats"].keys()
    assert metrics["goal_condition_success"]["goal_condition_success_rate"] == 0


def test_a_finished_run_keeps_the_versions_that_made_it(data, tmp_path, monkeypatch):
    assert evaluate(data, tmp_path, "stop") == 0
    before = (tmp_path / "metrics.json").read_bytes()
    monkeypatch.setattr("elba_pl.evaluation.evaluate.version", lambda _: "99")
    assert evaluate(data, tmp_path, "stop", "--precision", "32-true") == 0
    assert (tmp_path / "metrics.json").read_bytes() == before


def test_a_damaged_record_is_named_and_nothing_is_lost(data, tmp_path, capsys):
    assert evaluate(data, tmp_path, "stop") == 0
    lines = (file := tmp_path / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    file.write_bytes(damaged := b"".join([lines[0], b"\0\0\n", *lines[2:]]))
    assert evaluate(data, tmp_path, "stop") == 2
    assert "episodes.jsonl, line 2" in capsys.readouterr().err and file.read_bytes() == damaged
