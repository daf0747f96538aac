"""Plans, their wording, and the Commander who reads them out."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elba_pl.agent.outside import OutsidePlanner
from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.plans import Interaction, without_searching
from elba_pl.contracts.questions import Candidate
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
    MISSING,
    WHAT_NEXT,
)
from elba_pl.oracle.commander import CommanderAnswerer, GoalScene
from elba_pl.oracle.reference import count_ill_timed
from elba_pl.paper_agent.planner.effects import Forecast, Room, most_acceptable
from elba_pl.storage import plugins
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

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

    with plugins.given(Wordy) as wordy, plugins.given(Sure) as sure:
        planners = OutsidePlanner(wordy), OutsidePlanner(sure)
    (plan,) = planners[0].typed_plans([None])
    assert plan == ((("Pickup", "Cup"),), ("look around", "grab the cup"))
    assert [each.doubt(None) for each in planners] == [1, 0.25]


def test_a_persons_instruction_is_read():
    said = "Grab the remotes from the couch and put them on the coffee table, thanks!"
    assert read_interactions(said) == [("Pickup", "RemoteControl"), ("Place", "CoffeeTable")]
    assert read_interactions("the mug is in the cupboard") == []
    assert mentions("butter knife or knife? Not a spoonful") == ("ButterKnife", "Knife")


def test_searching_is_left_out_of_a_plan():
    search = read_interactions("open drawer; close drawer; open fridge; pickup egg; close fridge")
    assert without_searching(search) == search[2:4]
    assert without_searching(search[:2]) == search[:2]


def test_the_chosen_plan_covers_the_most_drawn_ones():
    fetch, other = WASH[:1], read_interactions("pickup knife")
    assert serves(WASH, fetch)
    assert not serves(WASH[:2], fetch)  # the mug has left the hand
    plan, share = most_acceptable([fetch, fetch, WASH, other, other], ())
    assert serves(plan, WASH) and share == 0.6


def serves(plan, other, past=()):
    room = Room().after(past)
    return room.outcome(other).wanted <= room.outcome(plan).left


def test_two_guesses_that_do_not_clash_are_joined():
    lamp, book = [Interaction(Action.TOGGLE_ON, "FloorLamp")], read_interactions("pickup book")
    plan, share = most_acceptable([lamp, book] * 2, ())
    assert sorted(plan) == sorted(lamp + book) and share == 1


def test_what_the_past_did_is_not_done_again():
    past, knife = read_interactions("open fridge"), read_interactions("pickup knife")
    assert most_acceptable([past + knife] * 3, tuple(past)) == (knife, 1)
    assert most_acceptable([past + knife] * 3, ())[0] == past + knife


def test_a_second_slice_is_more_than_one():
    past = read_interactions("pickup knife; slice tomato; place countertop")
    once = read_interactions("pickup tomato; place plate")
    assert serves(once * 2, once, past) and not serves(once, once * 2, past)


def test_a_plan_does_not_count_on_fetching_what_it_has_just_put_down():
    put, fetch = read_interactions("pickup watch; place sofa"), read_interactions("pickup watch")
    assert serves(put + fetch, put) and serves(put + fetch, fetch)  # if a person played it
    assert most_acceptable([put, put, put, fetch], ()) == (put, 0.75)
    assert most_acceptable([put * 2] * 4, ()) == (put * 2, 0.3)


def test_nothing_is_planned_if_almost_all_draws_are_empty():
    assert most_acceptable([[]] * 19 + [WASH], ()) == ([], 0.95)


def commander_says(done, is_met=False, kind=WHAT_NEXT):
    scene = GoalScene([], None, frozenset(), None, [], WASH, done, is_met)
    return CommanderAnswerer(None).answer(kind.question(), scene).text


def test_the_commander_goes_on_from_what_was_done():
    assert read_interactions(commander_says([])) == WASH[:4] and ALL_DONE not in commander_says([])
    assert commander_says(WASH[:4]) == f"Pick up the mug. {ALL_DONE}"
    assert (
        read_interactions(commander_says([WASH[0], Interaction(Action.PLACE, "Desk")]))[:2]
        == WASH[:2]
    )
    assert commander_says([], is_met=True) == ALL_DONE
    assert commander_says(WASH[:4], kind=MISSING) == commander_says(WASH[:4])


def test_a_question_is_ill_timed_once_its_subgoal_is_done():
    def asked(step, name):
        return Consultation(step, {}, [], chosen=Candidate(LOCATION.question(name)))

    done = [(3, WASH[0])]
    assert count_ill_timed([asked(3, "Mug"), asked(4, "Sink")], WASH, done) == 0
    assert count_ill_timed([asked(3, "Sink"), asked(4, "Mug")], WASH, done) == 2


@pytest.mark.parametrize(
    ("start", "end", "name"),
    [(Action.OPEN, Action.CLOSE, "Fridge"), (Action.TOGGLE_ON, Action.TOGGLE_OFF, "Faucet")],
)
def test_shutting_or_turning_off_may_be_the_whole_goal(start, end, name):
    plan = [Interaction(end, name)]
    for past in ((), (Interaction(start, name),)):
        assert most_acceptable([plan] * 3, past) == (plan, 1)


def test_a_single_plan_is_left_as_it_is():
    twice = read_interactions("pickup mug; pickup mug")
    assert len(twice) == 2 and most_acceptable([twice], ()) == (twice, 1)
    assert Forecast.of([twice], ()).doubt == 1 and Forecast.of([twice] * 2, ()).doubt == 0
