"""What holds after any actions, in the rooms of the synthetic sample."""

import copy
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from elba_pl.corpus.replay import open_twin
from elba_pl.oracle.experts.expert import Expert, with_hands
from elba_pl.oracle.pointer import middle_of
from elba_pl.sim.driver import Before, Driver, apply_rules
from elba_pl.sim.twin.box import Box
from elba_pl.teach.actions import INTERACTIONS, MOTIONS, Action
from elba_pl.teach.game import read_game
from elba_pl.teach.objects import index_by_id
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import task_of

pytestmark = pytest.mark.slow

# Which game, how far into it, and then actions, each aimed at the nth object in view.
SCRIPTS = st.tuples(
    st.integers(0, 11),
    st.floats(0, 1),
    st.lists(
        st.tuples(
            st.sampled_from(INTERACTIONS + INTERACTIONS[:2] * 3 + MOTIONS), st.integers(0, 30)
        ),
        min_size=10,
        max_size=30,
    ),
)


@pytest.fixture(scope="module")
def games(corpus):
    """A lookup, not a list, which Hypothesis would print."""
    files = corpus.folder.game_files("train")
    return cache(lambda number: read_game(files[number]))


def start(corpus, game, share):
    twin = open_twin(game, corpus.atlas.facts(game.game_id))
    for event in game.events[: int(share * len(game.events))]:
        Driver(twin).follow(event)
    return twin


def act(twin, action, nth):
    mask = twin.render(96).mask
    in_view = sorted(set(mask.ravel().tolist()))
    return Driver(twin).step(action, middle_of(mask, in_view[nth % len(in_view)]))


def state(twin):
    return copy.deepcopy((twin.objects, twin.pose, twin.held)), twin.render(32).frame.tobytes()


@given(SCRIPTS)
def test_the_same_actions_give_the_same_state_and_spare_the_original(corpus, games, script):
    number, share, moves = script
    saved = copy.deepcopy(games(number).initial_state)
    first, original = (start(corpus, games(number), share) for _ in range(2))
    second, untouched = original.fork(), state(original)
    assert [act(first, *move) for move in moves] == [act(second, *move) for move in moves]
    assert state(first) == state(second)
    assert state(original) == untouched
    assert games(number).initial_state == saved


@given(SCRIPTS)
def test_an_object_is_in_one_place(corpus, games, script):
    number, share, moves = script
    twin = start(corpus, games(number), share)
    for move in moves:
        act(twin, *move)
        index = index_by_id(twin.objects)
        assert len(index) == len(twin.objects)
        assert [o for o in twin.objects if o["isPickedUp"]] == ([twin.held] if twin.held else [])
        for obj in twin.objects:
            parents = obj["parentReceptacles"] or []
            if obj["isPickedUp"] or obj["isSliced"]:
                assert not parents
            elif obj["pickupable"]:  # on one thing, and through it on whatever that is on
                holder, *further = parents
                assert further == (index[holder]["parentReceptacles"] or [])
                assert Box.of(index[holder]).ground_distance(*Box.of(obj).centre[::2]) < 0.3


@given(SCRIPTS)
def test_a_refused_action_changes_only_what_teachs_rules_change(corpus, games, script):
    number, share, moves = script
    twin = start(corpus, games(number), share)
    for action, nth in moves:
        expected = twin.fork()
        if not act(twin, action, nth):
            if action in INTERACTIONS:
                apply_rules(expected, Before.of(expected.objects))
            assert state(twin) == state(expected)


@given(st.integers(0, 11), st.lists(st.sampled_from(MOTIONS), max_size=20), st.integers(1, 40))
def test_the_expert_finishes_after_a_learner_has_wandered_off(corpus, games, number, detour, when):
    game = games(number)
    twin = start(corpus, game, 0)
    steps = [(Action(event.name), event.oid) for event in game.events if event.is_interaction]
    expert = Expert(with_hands(steps, None))
    for step in range(400):
        move = expert.next_move(twin)
        if move.action == Action.STOP:
            break
        if when <= step < when + len(detour):
            Driver(twin).step(detour[step - when])
        else:
            assert Driver(twin).step(move.action, move.point)
    assert check_progress(task_of(game), twin.objects).success
