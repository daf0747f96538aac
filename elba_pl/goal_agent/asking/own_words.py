"""From a question that a policy worded to the `Option` by which its answer is understood."""

from collections.abc import Iterable

from elba_pl.contracts.goals import Target
from elba_pl.goal_agent.asking.conditions import Conditions, Option
from elba_pl.language.questions import ABOUT, CHOOSE, CONFIRM, HOW_MANY, LOCATION, WHAT_NEXT
from elba_pl.oracle.answerers.goal import queries
from elba_pl.oracle.answerers.goal.parsing import parse_question


def option_in(text: str, earlier: Iterable[str]) -> Option:
    """Return what a question asks. Of one that fits no kind, a yes or a no changes no belief.

    Args:
        text: The question.
        earlier: What was said before it, the latest first, which tells what "it" means.
    """
    option = Option(CONFIRM)
    match query := parse_question(text, earlier):
        case queries.WhatNext():
            option = Option(WHAT_NEXT)
        case queries.About(name):
            option = Option(ABOUT, name)
        case queries.Describe("location", str(name)):
            option = Option(LOCATION, name)
        case queries.HowMany(claim, False, is_still=False) if counted := _single(claim):
            option = Option.on(HOW_MANY, counted)
        case queries.Choose(options, False) if all(offered := [*map(_confirmed, options)]):
            option = Option.on(CHOOSE, tuple(each for (each,) in offered))
        case queries.Confirm():
            option = Option.on(CONFIRM, _confirmed(query))
    return option._replace(text=text)


def _confirmed(query: object) -> Conditions:
    match query:
        case queries.Confirm((claim,), (), False) if claim.number in (1, queries.ANY_NUMBER):
            return _single(claim)
    return ()


def _single(claim: Target) -> Conditions:
    found = claim._replace(number=1).conditions()
    return tuple(found) if len(found) == 1 and claim.object != queries.ANYTHING else ()
