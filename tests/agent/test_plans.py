"""Plans, their wording, and what keeps track of them."""

import random
from itertools import product

import numpy as np
import pytest
from elba_pl.agent.executors.config import ExecutorConfig
from elba_pl.paper_agent.actioner.stream.decoding import Decoder
from elba_pl.paper_agent.planner.adapter import PlannerAdapter
from hypothesis import given
from hypothesis import strategies as st

from elba_pl.contracts.agent import Consultation, Move
from elba_pl.contracts.observation import POINTED, Observation
from elba_pl.contracts.plans import Interaction, without_searching
from elba_pl.contracts.questions import Candidate, Place
from elba_pl.language.paraphrases import mirrored, reworded
from elba_pl.language.plans import (
    ALL_DONE,
    instruction,
    mentions,
    read_interactions,
    subgoal_texts,
    typed_plan,
)
from elba_pl.language.questions import (
    LOCATION,
    WHAT_NEXT,
    read_answer,
)
from elba_pl.oracle.commander import CommanderAnswerer, GoalScene
from elba_pl.oracle.reference import count_ill_timed
from elba_pl.paper_agent.actioner.stream.executor import Compass
from elba_pl.paper_agent.actioner.stream.network import BLOCKED, StepFeatures, mirrored_features
from elba_pl.paper_agent.planner.effects import effects, most_acceptable
from elba_pl.paper_agent.tracker import Tracker
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

any_plan = st.lists(
    st.builds(Interaction, st.sampled_from(INTERACTIONS), st.sampled_from(OBJECT_CLASSES[1:]))
)
WASH = read_interactions(
    "pickup mug; place mug in sink; toggle on faucet; toggle off faucet; pickup mug"
)


@given(any_plan)
def test_a_plan_survives_both_wordings(plan):
    assert read_interactions("; ".join(subgoal_texts(plan, "Mug"))) == plan
    assert read_interactions(instruction(plan)) == plan


@pytest.mark.slow
def test_words_and_typed_plans_agree_for_every_verb_and_class():
    """So a Planner that speaks and one that does not are followed alike."""
    classes = OBJECT_CLASSES[1:]
    for action, target in product(INTERACTIONS, classes):
        names_held = action in (Action.PLACE, Action.POUR)
        for held in (None, *classes) if names_held else (None,):
            plan = typed_plan([Interaction(action, target)], held)
            assert tuple(read_interactions("; ".join(plan.words))) == plan.interactions


def test_a_users_planner_keeps_its_words_and_its_doubt():
    class Wordy:
        def plan(self, briefings):
            return [["look around", "grab the cup"]]

    class Sure(Wordy):
        def doubt(self, briefing):
            return 0.25

    (plan,) = PlannerAdapter(Wordy()).typed_plans([None])
    assert plan == ((("Pickup", "Cup"),), ("look around", "grab the cup"))
    assert [PlannerAdapter(each).doubt(None) for each in (Wordy(), Sure())] == [1, 0.25]


def test_a_persons_instruction_is_read():
    said = "Grab the remotes from the couch and put them on the coffee table, thanks!"
    assert read_interactions(said) == [("Pickup", "RemoteControl"), ("Place", "CoffeeTable")]
    assert read_interactions("the mug is in the cupboard") == []
    assert mentions("butter knife or knife? Not a spoonful") == ("ButterKnife", "Knife")


def test_searching_is_left_out_of_a_plan():
    search = read_interactions("open drawer; close drawer; open fridge; pickup egg; close fridge")
    assert without_searching(search) == search[2:4]
    assert without_searching(search[:2]) == search[:2]


def test_the_tracker_ticks_off_only_what_worked():
    tracker = Tracker(WASH, None, patience=50)
    tracker.note(WASH[0], worked=False)
    tracker.note(Interaction(Action.OPEN, "Fridge"), worked=True)
    assert (tracker.current, tracker.held) == (WASH[0], None)
    tracker.note(WASH[0], worked=True)
    assert (tracker.current, tracker.held, tracker.has_skipped) == (WASH[1], "Mug", False)


def test_the_tracker_drops_what_depends_on_an_object_that_it_gave_up():
    tracker = Tracker(WASH, None, patience=3)
    for _ in range(3):
        tracker.note(None, worked=True)
    assert (tracker.remaining, tracker.missing) == (WASH[2:4], {"Mug"})


def test_a_door_is_opened_for_the_object_behind_it():
    assert Tracker(read_interactions("open fridge; pickup egg"), None, 9).sought == "Egg"


def place_of_mug(answer):
    return read_answer(LOCATION.question("Mug"), answer)


def test_to_your_left_does_not_stay_true_forever():
    compass = Compass()
    compass.hear(place_of_mug(LOCATION.answer("Mug", "left", "Fridge")))
    told = compass.annotate(StepFeatures(), "Mug")
    assert (told.sector, told.holder) == (7, CLASS_INDEX["Fridge"])
    assert mirrored_features(told).sector == 3
    assert compass.annotate(StepFeatures(), "Egg") == StepFeatures()
    compass.note(Action.TURN_LEFT, None, worked=True)
    assert compass.annotate(StepFeatures(), "Mug").sector == 1
    for _ in range(12):
        compass.note(Action.FORWARD, None, worked=True)
    assert compass.annotate(StepFeatures(), "Mug").sector == 5
    compass.note(Action.FORWARD, None, worked=False)
    compass.note(Action.PICKUP, "Mug", worked=True)
    assert compass.annotate(StepFeatures(), "Mug") == StepFeatures(ahead=BLOCKED)


@pytest.mark.parametrize("bearing", ["front", "left", "right", "behind"])
def test_unseen_wordings_are_unseen_and_mean_the_same(bearing):
    answer = LOCATION.answer("Mug", bearing, "Cabinet")
    seen, unseen = (
        {reworded(answer, random.Random(seed), flag) for seed in range(99)}
        for flag in (False, True)
    )
    assert len(seen) > 4 and seen.isdisjoint(unseen) and answer not in unseen
    features = set()
    for text in seen | unseen:
        (compass := Compass()).hear(place_of_mug(text))
        features.add(compass.annotate(StepFeatures(), "Mug"))
    assert len(features) == 1
    assert mirrored(mirrored(answer)) == answer.lower()


def test_the_chosen_plan_covers_the_most_drawn_ones():
    fetch, other = WASH[:1], read_interactions("pickup knife")
    assert effects(fetch, None) < effects(WASH, None)
    assert not effects(fetch, None) <= effects(WASH[:2], None)  # the mug has left the hand
    assert most_acceptable([fetch, fetch, WASH, other, other], None) == (WASH, 0.6)


def commander_says(done, is_met=False):
    scene = GoalScene([], None, frozenset(), None, [], WASH, done, is_met)
    return CommanderAnswerer(None).answer(WHAT_NEXT.question(), scene).text


def test_the_commander_goes_on_from_what_was_done():
    assert read_interactions(commander_says([])) == WASH[:4] and ALL_DONE not in commander_says([])
    assert commander_says(WASH[:4]) == f"Pick up the mug. {ALL_DONE}"
    assert (
        read_interactions(commander_says([WASH[0], Interaction(Action.PLACE, "Desk")]))[:2]
        == WASH[:2]
    )
    assert commander_says([], is_met=True) == ALL_DONE


def test_a_question_is_ill_timed_once_its_subgoal_is_done():
    def asked(step, name):
        return Consultation(step, {}, [], chosen=Candidate(LOCATION.question(name)))

    done = [(3, WASH[0])]
    assert count_ill_timed([asked(3, "Mug"), asked(4, "Sink")], WASH, done) == 0
    assert count_ill_timed([asked(3, "Sink"), asked(4, "Mug")], WASH, done) == 2


def test_a_long_search_tries_the_door_that_an_answer_named():
    view = Observation(np.zeros((4, 4, 3), np.uint8), np.zeros((4, 4), np.uint8))
    view.masks[0, :2] = CLASS_INDEX["Cabinet"] + POINTED, CLASS_INDEX["Fridge"] + POINTED
    logits = [3.0 * (action == Action.FORWARD) for action in ACTIONS]
    tracker, told, decoder = Tracker(WASH, None, 99), Compass(), Decoder(ExecutorConfig())
    told.hear(Place("Mug", "front", "Fridge"))

    def choices(steps):
        tracker.steps = steps
        return [decoder.choose(logits, None, tracker, view, 0, each) for each in (told, Compass())]

    assert choices(0) == [Move("Forward")] * 2
    assert choices(20) == [Move("Open", "Fridge"), Move("Forward")]
    assert choices(40) == [Move("Open", "Fridge"), Move("Open", "Cabinet")]
    decoder.note(0, Move("Open", "Fridge"), worked=False)
    decoder.next_subgoal()
    assert choices(40)[0] == Move("Forward")


def test_a_failed_move_is_banned_even_with_no_penalty_on_repeats():
    decoder, tracker = Decoder(ExecutorConfig(repeat_penalty=0)), Tracker(WASH, None, 99)
    logits = [float(action == Action.LOOK_UP) for action in ACTIONS]

    def choice_after(worked):
        decoder.note(7, Move(Action.LOOK_UP), worked)
        return decoder.choose(logits, None, tracker, None, 7, Compass()).action

    assert choice_after(worked=True) == Action.LOOK_UP != choice_after(worked=False)
