"""Plausible wrong answers."""

import random
from collections.abc import Sequence

from elba_pl.contracts.goals import ALL, OPPOSITE, Condition, Goal, Target
from elba_pl.oracle.answerers.goal.queries import About, Choose, Need, Query, Reply
from elba_pl.oracle.answerers.goal.truth import is_kind, needs_of, subject_of

USUAL_PLACES = ("Cabinet", "CounterTop", "DiningTable", "Fridge", "Sink")
_FALSE_ENDS = 1 / 3  # of the wrong answers that should have named something to do


def wrong_reply(
    query: Query, truth: Reply, goal: Goal, rng: random.Random, places: Sequence[str] = USUAL_PLACES
) -> Reply:
    """Return another reply than the true one. A reply that asserts nothing stays as it is.

    Args:
        query: The question.
        truth: Its true answer.
        goal: What is wanted, which a wrong instruction resembles.
        rng: Draws the mistake.
        places: The receptacle types that a wrong instruction may name.
    """
    if truth.kind in ("yes", "no", "pieces"):
        return Reply("no" if truth.kind == "yes" else "yes")
    if isinstance(query, Choose) and truth.kind in ("choice", "neither"):
        others = [Reply("choice", number=index) for index in range(len(query.options))]
        return rng.choice([each for each in others if each != truth] or [Reply("neither")])
    if truth.kind == "number":
        near = (1, 2) if truth.number in (0, ALL) else (truth.number - 1, truth.number + 1)
        return Reply("number", number=rng.choice(near))
    if truth.kind not in ("needs", "nothing", "done"):
        return truth
    if truth.needs and rng.random() < _FALSE_ENDS:
        return Reply("nothing" if isinstance(query, About) else "done")
    needs = list(truth.needs) or [_pretext(query, goal, rng)]
    index = rng.randrange(len(needs))
    needs[index] = _altered(needs[index], goal, rng, places)
    return Reply("needs", tuple(needs))


def _pretext(query: Query, goal: Goal, rng: random.Random) -> Need:
    """Return something to be mistaken about, where nothing is left to do."""
    if isinstance(query, About) and not query.as_place:
        return Condition(query.object, "taken")
    return rng.choice(needs_of(goal) or [Condition("Mug", "taken")])


def _altered(need: Need, goal: Goal, rng: random.Random, places: Sequence[str]) -> Need:
    if isinstance(need, Condition) and need.state in OPPOSITE:
        return need._replace(state=OPPOSITE[need.state])
    need, wanted = subject_of(need), map(subject_of, needs_of(goal))
    right = [need.object, *(each.place for each in wanted if each.object == need.object)]
    wrong = [place for place in places if not any(is_kind(place, name) for name in right)]
    place = rng.choice(wrong or ["Floor"])
    if isinstance(need, Target):
        return need._replace(place=place, is_together=False)
    return Condition(need.object, "in", place, need.number)
