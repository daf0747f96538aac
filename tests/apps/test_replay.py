"""`elba replay` and `elba data goals`."""

import json
import shutil

import pytest
from PIL import Image

from elba_pl.cli.main import main
from elba_pl.corpus.cutting import relevant_changes
from elba_pl.teach.game import read_game
from elba_pl.teach.tasks import build_task

PICKUP, PLACE, FORWARD = 200, 201, 2


@pytest.fixture
def lone(corpus, tmp_path):
    """A dataset of one game, whose room no other game shows."""
    source = next(p for p in corpus.folder.game_files("train") if read_game(p).task_id == 111)
    (tmp_path / "games" / "train").mkdir(parents=True)
    return tmp_path / "games" / "train" / shutil.copy(source, tmp_path / "games" / "train")


def edit(path, change):
    game = json.loads(path.read_text())
    change(game["tasks"][0]["episodes"][0]["interactions"])
    path.write_text(json.dumps(game))


def first(events, action_id):
    return next(i for i, event in enumerate(events) if event["action_id"] == action_id)


def run(path, *flags):
    root = path.parents[2]
    return main(["replay", "--data", str(root), "--split", "train", "--out", str(root), *flags])


def replay(path, *flags):
    assert run(path, *flags) == 0
    return json.loads((path.parents[2] / "replay.json").read_text())


def test_a_game_that_the_twin_played_agrees_in_full(lone):
    report = replay(lone)
    events = read_game(lone).events
    assert report["trials"]["click_agreement"] == sum(e.is_interaction for e in events)
    assert report["trials"]["move_agreement"] == sum(e.name == "Forward" for e in events)
    shares = [report[key] for key in ("goal_reached", "move_agreement", "click_agreement")]
    assert (report["games"], shares, report["disagreements"]) == (1, [1, 1, 1], [])
    assert report["refusal_agreement"] is None


def test_a_stray_click_is_listed_and_drawn_while_the_guided_replay_goes_on(lone, capsys):
    edit(lone, lambda events: events[first(events, PICKUP)].update(x=0.5, y=0.001))
    report = replay(lone)
    (kind,) = report["disagreements"]
    assert (kind["measure"], kind["action"], kind["count"]) == ("click_agreement", "Pickup", 1)
    assert report["click_agreement"] == 1 - 1 / report["trials"]["click_agreement"]
    assert report["goal_reached"] == 1
    capsys.readouterr()
    assert run(lone, "--draw", kind["events"][0]) == 0
    colours = {c for _, c in Image.open(capsys.readouterr().out.strip()).getcolors(1 << 20)}
    assert {(0, 220, 0), (255, 0, 200)} <= colours


def test_failures_count_as_refusals_with_place_apart(lone):
    def add_failures(events):
        at, failed = first(events, PICKUP), {"success": 0, "oid": None}
        possible, empty_handed = events[at] | failed, events[at] | failed | {"action_id": PLACE}
        events[at:at] = [possible, possible | {"y": 0.001}, empty_handed]

    edit(lone, add_failures)
    report = replay(lone)
    assert (report["refusal_agreement"], report["place_refusal_agreement"]) == (0.5, 1)


def test_refusals_are_fitted_so_that_attempts_fail_as_often_as_they_did(lone, capsys):
    def fail_first(events):
        at = first(events, PICKUP)
        events[at:at] = [events[at] | {"success": 0, "oid": None}] * 30

    edit(lone, fail_first)
    _, real, plain, shipped = replay(lone)["failure_rates"]["Pickup"]
    assert plain == 0 < shipped < 0.1 < real and "Attempts that fail" in capsys.readouterr().out
    fitted = replay(lone, "--fit", str(lone.parent / "fit.yaml"))["failure_rates"]["Pickup"][3]
    assert 0.7 * real < fitted <= real and "Pickup: 0." in (lone.parent / "fit.yaml").read_text()


def test_a_missing_step_misses_the_goal(lone):
    def drop_last_place(events):
        del events[len(events) - 1 - first(events[::-1], PLACE)]

    edit(lone, drop_last_place)
    assert replay(lone)["goal_reached"] == 0


def test_a_game_does_not_vouch_for_its_own_moves(lone):
    def walk_into_the_wall(events):
        step = events[first(events, FORWARD)]
        events += [step | {"pose": [0.25, -0.25, 0.9, 0, 30, -180]}]
        events += [step | {"pose": [0.0, -0.25, 0.9, 0, 30, -180]}]

    edit(lone, walk_into_the_wall)
    last = f"{lone.name.partition('.')[0]}:{len(read_game(lone).events) - 1}"
    assert any(
        k["cause"] == "blocked" and last in k["events"] for k in replay(lone)["disagreements"]
    )


def test_floor_maps_are_scored_against_reachable_cells(lone, corpus, capsys):
    game, driver = corpus.open("train", lone.name.partition(".")[0])
    assert run(lone, "--reachable", str(lone.parents[2])) == 2
    assert f"{game.room}_0.25.json" in capsys.readouterr().err
    x, z = driver.backend.pose.xz
    cells = {"RaablePositions": [[x, z], [99, 99]]}
    (lone.parents[2] / f"{game.room}_0.25.json").write_text(json.dumps(cells))
    floors = replay(lone, "--reachable", str(lone.parents[2]))["floor_map"]
    assert floors["recall"] == 0.5
    assert 0 < floors["precision"] < 0.05


@pytest.mark.parametrize("name", ["nonsense", "{}", "{}:x", "{}:9999", "{}:-1"])
def test_a_bad_event_name_gets_one_line(lone, capsys, name):
    assert run(lone, "--draw", name.format(lone.name.partition(".")[0])) == 2
    assert capsys.readouterr().err.startswith("elba: --draw")


def test_stored_goals_are_compared_with_cut_ones(lone, capsys):
    root = lone.parents[2]
    command = ["data", "goals", "--data", str(root), "--json"]
    assert main(command) == 2
    assert main(["data", "cut", "--data", str(root), "--out", str(root)]) == 0
    path = min(root.glob("edh_instances/train/*.json"))
    instance = json.loads(path.read_text())
    instance["state_changes"]["objects"]["Mug|0|0|0"] = {"isDirty": False}
    path.write_text(json.dumps(instance))
    capsys.readouterr()
    assert main(command) == 0
    edited, *others = json.loads(capsys.readouterr().out)["instances"]
    assert (edited["only_official"], edited["only_cut"]) == (["Mug isDirty=False"], [])
    assert edited["same_timeline"] and not edited["replay_meets_official"]
    assert [each["same_goal"] for each in (edited, *others)] == [False] + [True] * len(others)


@pytest.mark.parametrize(
    ("task", "kept"),
    [
        ("Coffee", "CoffeeMachine Faucet Mug"),
        ("Plate Of Toast", "Bread ButterKnife Faucet Toaster"),
        ("Water Plant", ""),
    ],
)
def test_the_filter_keeps_what_the_task_names_and_the_tools_it_needs(task, kept):
    kinds = "Bread ButterKnife CoffeeMachine Faucet Fridge Mug Toaster".split()
    changes = {f"{kind}|0|0|0": {"isToggled": True} for kind in kinds}
    assert [name.partition("|")[0] for name in relevant_changes(changes, build_task(task))] == (
        kept.split()
    )
