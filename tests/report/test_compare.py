import json
import shutil

import numpy as np
import pytest
from invented_runs import records, write_run

from elba_pl.cli.main import main
from elba_pl.corpus import corpus as module
from elba_pl.corpus.corpus import Corpus
from elba_pl.report.intervals import difference, estimate


@pytest.fixture
def compare(capsys):
    def run(*words, status=0):
        capsys.readouterr()
        assert main(["compare", *map(str, words)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in words else out

    return run


@pytest.mark.slow
def test_the_interval_covers_a_known_difference_95_times_in_100():
    """Games differ in how B does, so a bootstrap over instances would cover far less often."""
    draw, trials, covered = np.random.default_rng(0), 400, 0
    for trial in range(trials):
        sizes = {f"g{index}": draw.integers(1, 8) for index in range(80)}
        a = records(**{g: draw.random(n) < 0.4 for g, n in sizes.items()})
        b = records(
            **{g: draw.random(n) < (0.02, 0.98)[draw.integers(2)] for g, n in sizes.items()}
        )
        low, high = difference(a, b, seed=trial, resamples=500).interval
        covered += low <= 0.1 <= high
    print(f"covered {covered} of {trials}")
    assert 0.92 <= covered / trials <= 0.975


@pytest.mark.parametrize(
    ("chances", "seeds"), [((0.02, 0.58), 1), ((0.0, 0.2), 1), ((0.1, 0.9), 3)]
)
@pytest.mark.slow
def test_the_interval_covers_a_known_rate_95_times_in_100(chances, seeds):
    """Games are easy or hard for every seed, so neither instances nor seeds are independent."""
    draw, trials, covered = np.random.default_rng(0), 400, 0
    for trial in range(trials):
        games = {
            f"g{index}": (draw.integers(1, 6), chances[draw.integers(2)]) for index in range(100)
        }
        runs = [
            records(**{g: draw.random(n) < rng for g, (n, rng) in games.items()})
            for _ in range(seeds)
        ]
        low, high = estimate([r for run in runs for r in run], seed=trial, resamples=500).interval
        covered += low <= np.mean(chances) <= high
    print(f"covered {covered} of {trials}")
    assert 0.92 <= covered / trials <= 0.975


def test_an_instance_is_averaged_over_its_seeds_first():
    once = records(g=[1, 0], h=[0], k=[1])
    assert estimate(once * 3) == estimate(once)
    assert estimate([*once, *records(h=[1])]).value == 2.5 / 4
    gain = difference(once, [*once, *records(g=[1, 1], h=[1], k=[1])])
    assert (gain.value, gain.is_rough) == (1 / 4, True)


def test_no_success_is_not_taken_for_certainty():
    never = estimate(records(**{f"g{index}": [0, 0, 0] for index in range(50)}))
    assert never.interval == pytest.approx((0, 0.0713), abs=1e-4)  # Wilson's, for 0 of 50


def test_episodes_are_paired_by_instance_in_any_order(tmp_path, compare):
    a = records(g=[0, 1, 0], h=[1], k=[0, 1])
    b = records(g=[1, 1, 1], h=[0], k=[0, 1])
    assert difference(a, a[::-1]).interval == (0, 0)
    assert difference(a[::-1], b) == difference(a, b)
    result = compare(write_run(tmp_path / "a", a[::-1]), write_run(tmp_path / "b", b), "--json")
    assert [*result.values()][:7] == pytest.approx((6, 3, 3 / 6, 4 / 6, 1, 2, 1 / 6))


def test_one_game_gives_no_interval(tmp_path, compare):
    a, b = (write_run(tmp_path / side, records(g=[0, 1])) for side in "ab")
    assert "at least 2" in compare(a, b, status=2)


def test_runs_are_pooled_in_any_order(tmp_path, compare):
    a1 = write_run(tmp_path / "a1", records(g=[0, 0], h=[1]))
    b1 = write_run(tmp_path / "b1", records(g=[1, 1], h=[1]))
    a2 = write_run(tmp_path / "a2", records(k=[0]), instances_hash="j")
    b2 = write_run(tmp_path / "b2", records(k=[0]), instances_hash="j")
    result = compare(f"{a1},{a2}", f"{b2},{b1}", "--json")
    keys = ("episodes", "success_a", "success_b", "success_difference")
    assert [result[key] for key in keys] == [4, 0.25, 0.75, 0.5]
    assert result["success_interval"][0] < 0.5 < result["success_interval"][1]
    assert result["success_a_interval"][0] < 0.25 < result["success_a_interval"][1]
    table = compare(f"{a1},{a2}", f"{b1},{b2}")
    assert all(figure in table for figure in ("25.0", "75.0", "+50.0"))
    assert "more than once" in compare(f"{a1},{a1}", f"{b1},{b1}", status=2)
    assert "empty folder name" in compare(f"{a1},", b1, status=2)
    whole = write_run(tmp_path / "w", records(g=[0, 0], h=[1], k=[0]), instances_hash="w")
    assert "goals cannot be checked" in compare(f"{a1},{a2}", whole, status=2)


def test_other_instances_or_goals_are_refused(tmp_path, compare):
    episodes = records(g=[0, 1], h=[1])
    a = write_run(tmp_path / "a", episodes)
    fewer = write_run(tmp_path / "fewer", episodes[:2], instances_hash="j")
    assert f"1 are only in {a}, such as h.edh0" in compare(a, fewer, status=2)
    recut = write_run(tmp_path / "recut", episodes, instances_hash="j", cut_version=3)
    message = compare(a, recut, "--across-simulators", status=2)
    assert "different goals" in message
    assert "cut_version" in message


@pytest.mark.parametrize("key", ["max_traj_steps", "max_api_fails"])
def test_another_form_of_the_metric_is_refused(tmp_path, compare, key):
    a, b = (write_run(tmp_path / str(n), records(g=[0], h=[1]), settings={key: n}) for n in (9, 30))
    assert f"--{key.replace('_', '-')} is 9 and 30" in compare(a, b, status=2)


def test_a_file_with_only_its_version_is_named_in_one_line(tmp_path, compare):
    a, b = (write_run(tmp_path / side, records(g=[0], h=[1])) for side in "ab")
    (tmp_path / "b" / "metrics.json").write_text('{"format_version": 1}')
    (line,) = compare(a, b, status=2).splitlines()
    assert f"{b}/metrics.json: it is damaged" in line


def test_unfinished_runs_are_refused(tmp_path, compare):
    a, b = (write_run(tmp_path / name, records(g=[0, 1], h=[1])) for name in "ab")
    lines = tmp_path / "b" / "episodes.jsonl"
    lines.write_text(lines.read_text().splitlines(keepends=True)[0])
    assert "episodes.jsonl: it lacks 2 of 3 episodes" in compare(a, b, status=2)
    (tmp_path / "b" / "metrics.json").unlink()
    assert f"{b}: the run is gone or unfinished" in compare(a, b, status=2)
    assert "no metrics.json" in compare(a, tmp_path / "nowhere", status=2)


@pytest.mark.parametrize(
    "other", [{"thor": {"build": "x", "comparable": True}}, {"twin_version": 3}]
)
def test_another_simulator_needs_the_flag(tmp_path, compare, other):
    a = write_run(tmp_path / "a", records(g=[0], h=[1]))
    b = write_run(tmp_path / "b", records(g=[1], h=[1]), **other)
    assert "--across-simulators" in compare(a, b, status=2)
    assert compare(a, b, "--across-simulators", "--json")["success_difference"] == 0.5


@pytest.fixture
def with_copies(data, tmp_path):
    """One game of train, and in valid_seen its near-copy and three that differ in one way each."""
    source = sorted((data / "games" / "train").glob("*.game.json"))[0]
    games = tmp_path / "copies" / "games"
    for split in ("train", "valid_seen"):
        (games / split).mkdir(parents=True)
    shutil.copy(source, games / "train")
    for name in ("copy", "room", "task", "layout"):
        game = json.loads(source.read_text())
        task = game["tasks"][0]
        episode = task["episodes"][0]
        episode["interactions"].pop()
        episode["initial_state"]["objects"].reverse()
        episode["world"] += "2" * (name == "room")
        task["task_id"] += name == "task"
        episode["initial_state"]["objects"][0]["objectId"] += "1" * (name == "layout")
        (games / "valid_seen" / f"{name}.game.json").write_text(json.dumps(game))
    return games.parent


def test_a_near_copy_shares_room_task_and_layout(with_copies, monkeypatch):
    assert Corpus(with_copies).near_copies("valid_seen") == {"copy"}
    assert not Corpus(with_copies).near_copies("train")  # no game is its own copy
    monkeypatch.delattr(module, "read_game")
    assert Corpus(with_copies).near_copies("valid_seen") == {"copy"}  # from the cache


def test_near_copies_can_be_left_out(with_copies, data, tmp_path, compare):
    data_hash = Corpus(with_copies).data_hash
    a = write_run(tmp_path / "a", records(copy=[0, 0], room=[1], task=[0]), data_hash=data_hash)
    b = write_run(tmp_path / "b", records(copy=[1, 1], room=[1], task=[0]), data_hash=data_hash)
    result = compare(a, b, "--without-near-copies", with_copies, "--json")
    keys = ("episodes", "games_left_out", "success_a", "success_difference")
    assert [result[key] for key in keys] == [2, 1, 0.5, 0]
    assert "not those that" in compare(a, b, "--without-near-copies", data, status=2)


def test_real_near_copies_are_the_games_that_share_an_id_prefix_with_train(real_corpus):
    prefixes = {path.name[:16] for path in real_corpus.folder.game_files("train")}
    names = [path.name for path in real_corpus.folder.game_files("valid_seen")]
    expected = {name.partition(".")[0] for name in names if name[:16] in prefixes}
    assert real_corpus.near_copies("valid_seen") == expected
    assert not real_corpus.near_copies("valid_unseen")
