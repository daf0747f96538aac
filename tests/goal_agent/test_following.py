"""Memory, skills and planning from goals, in an invented kitchen."""

from functools import partial

import pytest
from kitchen import Kitchen, first, move_into

from elba_pl.contracts.agent import Move
from elba_pl.contracts.goals import ALL, Condition, Goal, Target, TaskCall
from elba_pl.contracts.questions import Place
from elba_pl.goal_agent.memory.memory import Attempt
from elba_pl.goal_agent.planning.follower import outline
from elba_pl.goal_agent.planning.planner import targets_of
from elba_pl.goal_agent.skills.navigation import Stance
from elba_pl.language.plans import instruction
from elba_pl.perception.config import PerceptionConfig
from elba_pl.perception.noise import noisy_percept
from elba_pl.teach.actions import Action
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import build_task

pytestmark = pytest.mark.slow  # the first test compiles the map's code

BREAKFAST = "1 0 0 Bowl 0 Bowl 1 0 1 0 0 0 0 DiningTable"
TASKS = [
    (102, ""), (106, ""), (107, "2 Potato in Bowl"), (108, "3 Tomato on Plate"),
    (110, "Fruit on DiningTable"), (111, "Cup in Fridge"), (112, "Potato"), (114, ""),
    (115, "Drinkware"), (301, BREAKFAST), (302, "1 1"), (303, "1 1 1"),
]  # fmt: skip
NOISE = partial(noisy_percept, PerceptionConfig(perception="noisy"), 0)


def soil(objects):
    for obj in objects:
        obj["isDirty"] = obj["dirtyable"] and obj["pickupable"]


def wanting(*conditions):
    return Goal(tuple(Condition(*each) for each in conditions))


def place_of(obj):
    return (obj.get("simbotLastParentReceptacle") or "").partition("|")[0]


@pytest.mark.parametrize(("task_id", "params"), TASKS)
def test_each_kind_of_task_is_finished(task_id, params):
    task, kitchen = TaskCall(task_id, tuple(params.split())), Kitchen(arrange=soil)
    assert not check_progress(build_task(*task), kitchen.twin.objects).success
    kitchen.pursue(Goal(task=task))
    assert check_progress(build_task(*task), kitchen.twin.objects).success


def test_putting_implies_picking_up():
    kitchen = Kitchen().pursue(Goal(targets=(Target("Mug", place="Sink"),)))
    assert place_of(kitchen.all("Mug")[0]) == "Sink"


def test_what_was_put_down_is_not_taken_back():
    kitchen = Kitchen().pursue(wanting(("Cup", "in", "Sink", 2)))
    assert sorted(kitchen.done(Action.PICKUP)) == sorted(c["objectId"] for c in kitchen.all("Cup"))


def test_a_slice_is_told_from_the_end_of_the_loaf():
    kitchen = Kitchen().pursue(wanting(("BreadSliced", "held")))
    assert kitchen.twin.held["objectType"] == "BreadSliced"


def test_what_holds_already_is_left_alone():
    goal = Goal(task=TaskCall(108, ("2", "Tomato", "on", "Plate")))
    kitchen = Kitchen(arrange=soil).pursue(goal)
    steps = len(kitchen.log)
    assert len(kitchen.pursue(goal).log) == steps > 0


def test_a_condition_counts_only_if_the_agent_brought_it_about():
    def on_the_table(objects):
        move_into(objects, "Mug", "DiningTable", 0.74, offset=0.1)

    as_target = Kitchen(arrange=on_the_table)
    as_target.pursue(Goal(targets=(Target("Mug", place="DiningTable"),)))
    as_change = Kitchen(arrange=on_the_table).pursue(wanting(("Mug", "in", "DiningTable")))
    assert not as_target.done(Action.PICKUP)
    assert place_of(as_change.all("Mug")[0]) == "DiningTable"


def test_a_hidden_object_is_found_and_its_door_shut_again():
    kitchen = Kitchen(arrange=lambda objects: move_into(objects, "Mug", "Microwave", 0.97))
    kitchen.pursue(wanting(("Mug", "held")))
    assert kitchen.twin.held["objectType"] == "Mug" and not kitchen.all("Microwave")[0]["isOpen"]


def test_an_answer_shortens_the_search():
    def steps(told):
        kitchen = Kitchen(arrange=lambda objects: move_into(objects, "Mug", "Microwave", 0.97))
        if told:
            kitchen.follower.skills.hear(Place("Mug", None, "Microwave"))
        return len(kitchen.pursue(wanting(("Mug", "held"))).log)

    assert steps(told=True) < steps(told=False)


def test_room_is_made():
    kitchen = Kitchen().pursue(wanting(("Pot", "in", "StoveBurner")))
    (pot,), (pan,) = kitchen.all("Pot"), kitchen.all("Pan")
    taken = pan["parentReceptacles"][0]
    burner = next(
        each
        for each in kitchen.follower.memory.objects.of("StoveBurner")
        if each is not kitchen.follower.memory.objects.of("Pot")[0].holder
    )
    skills, memory = kitchen.follower.skills, kitchen.follower.memory
    kitchen.follower.run(skills.put(memory.objects.of("Pot")[0], burner))
    while move := kitchen.follower.move():
        kitchen.take(move)
    assert pot["parentReceptacles"][0] == taken and place_of(pan) != "StoveBurner"


def test_an_absent_object_is_given_up_and_the_rest_is_done():
    kitchen = Kitchen().pursue(wanting(("Mug", "in", "Sink"), ("Kettle", "in", "Sink")))
    assert [tuple(outcome) for outcome in kitchen.follower.failures] == [("not_found", "Kettle")]
    assert place_of(kitchen.all("Mug")[0]) == "Sink" and len(kitchen.log) < 400


def test_the_other_one_is_taken_if_the_first_is_shunned():
    kitchen = Kitchen().pursue(Goal(targets=(Target("Cup", place="Sink"),)))
    moved = [each for each in kitchen.follower.memory.objects.of("Cup") if each.was_put]
    kitchen.pursue(Goal(targets=(Target("Cup", ("held",)),)), shunned=moved)
    assert len(set(kitchen.done(Action.PICKUP))) == 2


@pytest.mark.parametrize("noise", [None, NOISE])
def test_a_blocked_step_is_noticed(noise):
    kitchen = Kitchen(noise=noise)
    for action in [Action.FORWARD] * 24 + [Action.TURN_LEFT] + [Action.FORWARD] * 24:
        kitchen.follower.memory.note(Attempt(action))
        kitchen.take(Move(action))
    outcomes = [(worked, thought) for *_, worked, thought in kitchen.log]
    assert set(outcomes) == {(True, True), (False, False)}


@pytest.mark.parametrize("noise", [None, NOISE])
def test_a_refused_interaction_is_noticed(noise):
    kitchen = Kitchen(noise=noise).pursue(wanting(("Apple", "held")))
    kitchen.pursue(wanting(("Apple", "in", "Toaster")))
    places = [
        (worked, thought) for move, _, worked, thought in kitchen.log if move.action == "Place"
    ]
    assert places and set(places) == {(False, False)}
    assert kitchen.follower.memory.held.kind == "Apple"


def test_a_task_is_finished_under_noise():
    kitchen = Kitchen(arrange=soil, noise=NOISE).pursue(Goal(task=TaskCall(106)))
    assert check_progress(build_task(106), kitchen.twin.objects).success


def test_nothing_out_of_view_changes_a_move():
    def hide(kind):
        def arrange(objects):
            hidden = move_into(objects, "Egg", "Microwave", 0.97)
            hidden |= {"objectType": kind, "isDirty": kind == "Mug"}

        return arrange

    egg, mug = (
        [move for move, *_ in Kitchen(arrange=hide(kind)).pursue(wanting(("Egg", "held"))).log]
        for kind in ("Egg", "Mug")
    )
    shown = [(move.action, move.object_class) for move in egg].index(("Open", "Microwave")) + 1
    assert shown > 10 and egg[:shown] == mug[:shown] and egg[shown:] != mug[shown:]


def test_without_memory_it_takes_longer():
    goal = Goal(task=TaskCall(303, ("1", "1", "0")))
    assert len(Kitchen(memory=False).pursue(goal).log) > len(Kitchen().pursue(goal).log)


def test_tasks_become_targets_with_all_that_they_imply():
    toast = Target("BreadSliced", ("cooked",), number=2)
    sandwich = Target("Plate", ("clean",), holds=(toast, Target("TomatoSliced")))
    assert targets_of(Goal(task=TaskCall(302, ("0", "1")))) == [sandwich]
    pillows = Target("Pillow", place="Sofa", number=ALL, is_together=True)
    assert targets_of(Goal(task=TaskCall(111, ("Pillow", "on", "Sofa")))) == [pillows]


def test_conditions_go_to_as_few_objects_as_can_meet_them_and_the_hand_is_last():
    goal = wanting(
        ("Knife", "held"), ("Mug", "clean"), ("Mug", "in", "Shelf", 2), ("Faucet", "off")
    )
    assert targets_of(goal) == [
        Target("Mug", ("clean",), "Shelf"),
        Target("Mug", (), "Shelf"),
        Target("Faucet", ("off",)),
        Target("Knife", ("held",)),
    ]


def test_a_goal_is_outlined_as_a_person_would_do_it():
    plan = outline(targets_of(wanting(("Tomato", "sliced"), ("TomatoSliced", "in", "Plate"))), None)
    assert instruction(plan) == (
        "Pick up the knife, then slice the tomato, then put it on the counter top, then pick up "
        "the tomato, then put it on the plate."
    )


def test_as_many_are_sliced_as_were_asked_for():
    def two_tomatoes(objects):
        first(objects, "Apple").update(objectType="Tomato")

    kitchen = Kitchen(arrange=two_tomatoes).pursue(wanting(("Tomato", "sliced", None, 2)))
    assert [each["isSliced"] for each in kitchen.all("Tomato")] == [True, True]


def test_a_tool_is_avoided_by_its_class_and_only_for_as_long_as_was_said():
    kitchen = Kitchen().pursue(wanting(("Tomato", "sliced")), avoid=["Knives"])
    assert not kitchen.done(Action.PICKUP)
    assert kitchen.pursue(wanting(("Tomato", "sliced"))).done(Action.SLICE)


def test_an_interrupted_search_does_not_count():
    kitchen = Kitchen(arrange=lambda objects: move_into(objects, "Mug", "Microwave", 0.97))
    for _ in range(40):
        kitchen.pursue(wanting(("Mug", "held")), steps=3)
    searched = sum(each.searches for each in kitchen.follower.memory.objects)
    assert searched <= len(kitchen.done(Action.OPEN)) > 0


def test_it_sets_out_for_a_far_object_before_it_has_seen_the_floor_between():
    kitchen = Kitchen()
    follower, memory = kitchen.follower, kitchen.follower.memory
    far = max(memory.objects, key=memory.distance)
    memory.floor.seen[:] = 0
    stance = Stance(most=memory.distance(far) - 2.6)  # it is that much out of reach
    follower.run(follower.skills.go_to(far, stance))
    assert follower.peek() is not None


def test_a_caller_can_rule_instances_out_as_they_are_met():
    kitchen = Kitchen()
    cups = partial(kitchen.follower.memory.objects.of, "Cup")
    kitchen.follower.rules_out = lambda each: each in cups()[:1]
    kitchen.pursue(Goal(targets=(Target("Cup", ("held",)),)))
    assert kitchen.follower.memory.held is cups()[1]
