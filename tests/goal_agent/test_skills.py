"""Each skill alone, at a counter with a few things on it."""

import numpy as np
import pytest
from remembered import briefing
from scenes import LEFT, RIGHT, find, kitchen, microwave, potato, thing

from elba_pl.contracts.timeline import Utterance
from elba_pl.goal_agent.memory.floor import SIDE, index_of
from elba_pl.goal_agent.memory.memory import Memory
from elba_pl.goal_agent.skills.chores import Chores
from elba_pl.goal_agent.skills.outcome import Failed, move_of
from elba_pl.goal_agent.skills.paths import paths_from
from elba_pl.goal_agent.skills.search import Hints
from elba_pl.oracle.pointer import true_percept
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.pose import Pose

compiles = pytest.mark.slow
PATIENCE = 20


class Counter(Chores):
    """The skills, with a twin that takes their attempts."""

    def __init__(self, *things):
        super().__init__(Memory(briefing()), Hints(briefing()), PATIENCE)
        self.driver, self.tried = kitchen(*things), []
        self.memory.observe(true_percept(self.driver.backend))

    def the(self, kind):
        return self.memory.objects.of(kind)[0]

    def run(self, skill):
        """Return a skill's outcome. `tried` then has its interactions."""
        self.tried = []
        while True:
            try:
                attempt = next(skill)
            except StopIteration as end:
                return end.value
            self.memory.note(attempt)
            move = move_of(attempt, self.memory)
            worked = self.driver.step(move.action, move.point)
            self.memory.observe(true_percept(self.driver.backend))
            assert self.memory.worked == worked
            if move.action in INTERACTIONS:
                self.tried.append(f"{move.action} {move.object_class}")


def test_hints_rank_an_answer_over_the_past_and_the_past_over_the_dialogue():
    said = ("The mug is in the cupboard.", "Or try the fridge.", "ok", "ok", "Look at the sofa.")
    dialogue = tuple(Utterance("Commander", text, 0) for text in said)
    hints = Hints(briefing(("Pickup", "Cup"), ("Place", "Sink"), dialogue=dialogue))
    hints.tell("Bottle", "Shelf")
    odds = hints.odds(["Drinkware"])
    assert sorted(odds, key=odds.get) == ["Sofa", "Fridge", "Cabinet", "Sink", "Shelf"]
    assert "Shelf" not in hints.odds(["Mug"])


@compiles
def test_a_path_goes_round_an_obstacle_and_sideways_only_if_allowed():
    costs, start = np.full((SIDE, SIDE), np.inf, np.float32), Pose((0, 0), 0, 30)
    for cell in [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]:
        costs[index_of(cell)] = 1
    end, paths = start._replace(cell=(0, 2)), paths_from(start, costs, may_pan=True)
    assert paths.motions(end) == ["Pan Right", "Forward", "Forward", "Pan Left"]
    assert paths.cost(start._replace(cell=(0, 1))) == np.inf
    turning = paths_from(start, costs, may_pan=False)
    assert turning.cost(end) > paths.cost(end) and Action.TURN_LEFT in {*turning.motions(end)}


@compiles
def test_the_hand_is_freed_before_another_thing_is_taken():
    at = Counter(thing("Mug", LEFT, pickupable=True), potato(RIGHT))
    assert at.run(at.take(at.the("Mug"))) and at.run(at.take(at.the("Potato")))
    assert at.tried == ["Place CounterTop", "Pickup Potato"]
    assert at.memory.held is at.the("Potato") and at.the("Mug").was_put


@compiles
def test_slicing_takes_the_knife_and_replaces_the_food_by_its_pieces():
    at = Counter(thing("Knife", LEFT, pickupable=True), potato(RIGHT))
    at.run(at.slice(food := at.the("Potato")))
    assert at.tried == ["Pickup Knife", "Slice Potato"]
    assert not food.is_usable and at.memory.objects.of("PotatoSliced")


@compiles
def test_a_microwave_is_opened_for_the_food_and_shut_before_it_runs():
    at = Counter(potato(LEFT), microwave(RIGHT))
    at.run(at.cook(at.the("Potato")))
    steps = ("Open", "Place", "Close", "ToggleOn", "ToggleOff")
    assert at.tried == ["Pickup Potato", *(f"{each} Microwave" for each in steps)]
    assert find(at.driver, "Potato")["isCooked"]


@compiles
def test_a_search_ends_with_its_patience_and_the_chore_names_what_it_lacked():
    at = Counter(potato(RIGHT))
    with pytest.raises(Failed) as failure:
        at.run(at.slice(at.the("Potato")))
    assert tuple(failure.value.outcome) == ("not_found", "Knife")
    assert 0 < at.memory.steps <= PATIENCE + 1 and at.sought is None


@compiles
def test_what_cannot_be_cooked_is_refused_without_a_step():
    at = Counter(thing("Mug", LEFT, pickupable=True), microwave(RIGHT))
    with pytest.raises(Failed):
        at.run(at.cook(at.the("Mug")))
    assert (at.memory.steps, at.the("Mug").failures) == (0, 1)
