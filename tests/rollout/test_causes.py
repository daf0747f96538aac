"""What a record tells of an episode: its interactions, its goal, and the cause of a failure."""

import json

import pytest

from elba_pl.contracts.agent import Account, Fault, Move
from elba_pl.contracts.coverage import changes_of
from elba_pl.contracts.goals import Condition, Goal, Target, TaskCall
from elba_pl.contracts.records import InteractionRecord
from elba_pl.language.checklist import Checklist
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.oracle.experts.expert import HumanAgent
from elba_pl.report.run_folder import decode_record, encode_record
from elba_pl.rollout.causes import GoalWatch, cause_of
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.tasks import build_task

SPLIT = "valid_seen"
CLEAN, SHELVED = Condition("Mug", "clean"), Condition("Mug", "in", "Shelf")
WANTED = Goal((CLEAN, SHELVED))
LOST = [("Pen", "interaction_failed"), ("Shelf", "not_found")]
BLIND = Rules(8, sees_frames=False)


def played(corpus, instance, moves, account=None):
    (episode,) = open_episodes(corpus, SPLIT, [instance], BLIND)
    for move in moves:
        episode.take(move)
    return episode.record([], account=account)


@pytest.mark.parametrize(
    ("ending", "is_undone", "pursued", "given_up", "cause"),
    [
        ("crashed", True, WANTED, [], "crashed"),
        ("max_traj_steps", True, Goal(), [], "wrong_goal"),  # it was met only in passing
        ("max_traj_steps", True, WANTED, [], "undone"),
        ("max_traj_steps", False, Goal((CLEAN,)), LOST, "wrong_goal"),
        ("max_traj_steps", False, WANTED, LOST, "out_of_steps"),
        ("max_api_fails", False, WANTED, LOST, "interaction_failed"),
        ("stop", False, WANTED, LOST, "not_found"),  # the goal needs no pen
        ("stop", False, Goal((SHELVED,)), [], "unknown"),  # the mug got clean anyway
        ("stop", False, WANTED, LOST[:1], "unknown"),
        ("stop", False, None, LOST, "not_found"),
        ("stop", False, None, [], "unknown"),
        ("max_traj_steps", False, None, [], "out_of_steps"),
    ],
)
def test_the_first_cause_that_fits_is_given(ending, is_undone, pursued, given_up, cause):
    account = Account(pursued, [], given_up)
    assert cause_of(ending, is_undone, WANTED, [SHELVED], account, []) == cause


@pytest.mark.parametrize(
    ("tried", "cause"),
    [
        ([], "unknown"),
        ([("Pen", False)], "unknown"),
        ([("Mug", False), ("Mug", True)], "unknown"),
        ([("Mug", True), ("Mug", False)], "interaction_failed"),
    ],
)
def test_a_failed_action_is_the_cause_only_if_it_was_needed_and_never_made_good(tried, cause):
    records = [InteractionRecord(0, "Pickup", None, *each) for each in tried]
    for account in (None, Account(WANTED, [], []), Account(None, [], [])):
        assert cause_of("stop", False, WANTED, [SHELVED], account, records) == cause


def test_a_tool_that_was_not_found_is_a_cause():
    account = Account(None, [], [("Knife", "not_found")])
    assert (
        cause_of("stop", False, Goal(task=TaskCall(302, ("1", "1"))), [], account, [])
        == "not_found"
    )


def test_only_what_the_agent_met_or_the_whole_goal_can_be_undone():
    def room(is_toast, is_dirty):
        bread = {"objectId": "a", "objectType": "BreadSliced", "isCooked": is_toast}
        plate = {"objectId": "b", "objectType": "Plate", "isDirty": is_dirty, "receptacle": True}
        sink = {"objectId": "c", "objectType": "Sink", "receptacle": True}
        plate["simbotObjectClass"] = ["Plate"]
        return [each | {"parentReceptacles": None} for each in (bread, plate, sink)]

    watch = GoalWatch(build_task("Plate Of Toast"), room(False, False))
    watch.update(room(False, True))
    assert not watch.is_undone and watch.open_lines == Checklist(build_task(106)).lines
    watch.update(room(True, True))
    assert not watch.is_undone
    watch.update(room(False, True))
    assert watch.is_undone


@pytest.mark.parametrize("benchmark", ["edh", "tfd"])
def test_a_record_has_the_goal_what_is_open_and_the_agents_side(corpus, benchmark):
    instance = corpus.instances(SPLIT, benchmark).instances[0]
    goal = Goal(targets=(Target("Plate", holds=(Target("Pen"),)),))
    account = Account(goal, [(0, ("pickup pen",))], [("Pen", "not_found")])
    moves = [Move("Turn Left"), Move("Pickup", "Sofa"), Move("Stop")]
    record = played(corpus, instance, moves, account)
    (tried,) = record.interactions
    assert (tried.step, tried.action, tried.target, tried.worked) == (1, "Pickup", "Sofa", False)
    assert (record.pursued, record.plans, record.given_up) == account
    assert record.cause == "wrong_goal" and record.unmet
    assert bool(record.goal.task) == (benchmark == "tfd") != bool(record.goal.conditions)
    assert decode_record(encode_record(record), with_logs=True) == record
    needed = [(changes_of(record.goal)[0].object, "not_found")]
    for pursued in (record.goal, None):
        told = played(corpus, instance, moves, Account(pursued, account.plans, needed))
        assert (told.cause, told.pursued, told.plans) == ("not_found", pursued, account.plans)
    assert played(corpus, instance, moves).cause == "unknown"
    assert played(corpus, instance, [Fault("a bug")]).cause == "error"


def test_a_success_has_no_cause_and_its_interactions_follow_the_hand(corpus):
    instances = corpus.instances(SPLIT, "tfd").instances
    episodes = open_episodes(corpus, SPLIT, instances, BLIND)
    records = Engine(HumanAgent(instances), SceneAnswerer(), episodes, 4).run()
    assert all(r.success and r.cause is None and not r.unmet for r in records)
    done = [each for record in records for each in record.interactions if each.worked]
    pickups = [index for index, each in enumerate(done) if each.action == "Pickup"]
    assert pickups and all(done[index].held is None for index in pickups)
    placed = [index for index, each in enumerate(done) if each.action == "Place"]
    for index in placed:
        assert done[index].held == done[max(each for each in pickups if each < index)].target
    assert placed


def test_a_record_without_the_new_fields_opens(corpus):
    record = played(corpus, corpus.instances(SPLIT).instances[0], [Move("Stop")])
    new = {"interactions", "goal", "unmet", "pursued", "plans", "given_up", "cause"}
    line = {k: v for k, v in json.loads(encode_record(record)).items() if k not in new}
    old = decode_record(json.dumps(line).encode(), with_logs=True)
    assert (old.goal, old.cause, old.unmet, old.traj_len) == (None, None, [], 1)
