"""True replies from a goal and what is open of it. They need neither words nor a room."""

from collections.abc import Iterable, Sequence

from elba_pl.contracts.coverage import working_rank
from elba_pl.contracts.goals import ALL, Condition, Goal
from elba_pl.oracle.answerers.goal.hints import task_hints, task_names
from elba_pl.oracle.answerers.goal.queries import (
    About,
    Choose,
    Claim,
    Confirm,
    Hint,
    HowMany,
    IsDone,
    IsTask,
    IsTogether,
    Need,
    Query,
    Reply,
    WhatNext,
)
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import classes_of, uncut_type

_STOVE = ("StoveBurner", "StoveKnob")
_MEANS = {
    "sliced": ("Knives",), "clean": ("Sink", "Faucet"), "water": ("Sink", "Faucet"),
    "coffee": ("CoffeeMachine",), "cooked": (*_STOVE, "Microwave", "Pan"),
    "boiled": (*_STOVE, "Microwave", "Pot", "Sink", "Faucet"),
}  # fmt: skip


def needs_of(goal: Goal) -> tuple[Need, ...]:
    """Return all that a goal wants: its conditions, or its task's hints."""
    return task_hints(goal.task) if goal.task else goal.conditions


def true_reply(query: Query, goal: Goal, unmet: Sequence[Need]) -> Reply:
    """Return the true answer to a question about the goal.

    Args:
        query: The question. One about the room is refused: `room.py` answers those.
        goal: What is wanted.
        unmet: Those of `needs_of(goal)` that are open now.
    """
    match query:
        case Confirm(claims, is_still):
            return _confirmation(claims, unmet if is_still else needs_of(goal), goal)
        case IsTask(name):  # an EDH goal does not say what task it serves
            return yes_or_no(name in task_names(goal.task)) if goal.task else Reply("unknown")
        case IsTogether(claim):
            shared = [n for n in needs_of(goal) if isinstance(n, Hint) and n.is_together]
            return yes_or_no(bool(_matching(claim, shared, with_pieces=True)))
        case IsDone():
            return yes_or_no(not unmet)
        case Choose():
            return _choice(query, goal, unmet)
        case HowMany(claim, in_room=False):
            return Reply("number", number=_count(claim, needs_of(goal)))
        case About(name, as_place):
            about = [need for need in in_working_order(unmet) if _is_about(need, name, as_place)]
            return Reply("needs", tuple(about)) if about else Reply("nothing")
        case WhatNext():
            return Reply("needs", (in_working_order(unmet)[0],)) if unmet else Reply("done")
    raise ElbaError(f"{query} is about the room. Put it to a GoalAnswerer, with a scene.")


def yes_or_no(is_so: bool) -> Reply:
    return Reply("yes" if is_so else "no")


def in_working_order(needs: Iterable[Need]) -> list[Need]:
    """Return conditions in an order in which none undoes an earlier one. Hints keep theirs."""

    def rank(need: Need) -> tuple[int, int]:
        return (0, 0) if isinstance(need, Hint) else working_rank(need)

    return sorted(needs, key=rank)


def conditions_in(need: Need) -> list[Condition]:
    """Return a hint as the conditions that it implies, or a condition as itself."""
    if isinstance(need, Condition):
        return [need]
    number = need.number * need.servings
    found = [Condition(need.object, state, None, number) for state in need.states]
    if is_piece(need.object):
        found.insert(0, Condition(uncut_type(need.object), "sliced"))
    if need.place:
        found.append(Condition(need.object, "in", need.place, number))
        found += [Condition(need.place, "clean", None, need.servings)] * need.is_place_clean
    return found


def is_piece(name: str) -> bool:
    return name != uncut_type(name)


def is_kind(name: str | None, other: str | None) -> bool:
    """Return whether two names can mean one object, as `Mug` and `Drinkware` can."""
    if name is None or other is None:
        return name is None
    return name in classes_of(other) or other in classes_of(name)


def _confirmation(claims: Sequence[Claim], needs: Sequence[Need], goal: Goal) -> Reply:
    def are_true(with_pieces: bool) -> bool:
        return all(_is_wanted(c, needs, with_pieces) != c.is_negated for c in claims)

    # Only an EDH goal can want one thing of a loaf, and another of its slices.
    if are_true(with_pieces=goal.task is not None):
        return Reply("yes")
    return Reply("pieces" if are_true(with_pieces=True) else "no")


def _is_wanted(claim: Claim, needs: Sequence[Need], with_pieces: bool) -> bool:
    if claim.number not in (None, ALL):
        return _count(claim, needs) == claim.number
    if claim.state or claim.number:
        found = _matching(claim, needs, with_pieces)
        if claim.number == ALL and any(isinstance(need, Hint) for need in needs):
            return any(c.number == ALL and _covers(c.object, claim.object) for c in found)
        is_tool = claim.state == "taken" and is_kind(claim.object, "Knives")
        return bool(found) or (is_tool and _has_slices_to_cut(needs))
    return any(is_kind(claim.object, name) for name in _involved(needs, with_means=True))


def _covers(name: str, other: str | None) -> bool:
    return other is None or name in classes_of(other)


def _has_slices_to_cut(needs: Sequence[Need]) -> bool:
    return any(isinstance(need, Hint) and is_piece(need.object) for need in needs)


def _involved(needs: Sequence[Need], with_means: bool) -> set[str]:
    """Return what the needs name, and perhaps the tools and appliances that would serve them."""
    names: set[str] = set()
    for each in (condition for need in needs for condition in conditions_in(need)):
        names |= {each.object, uncut_type(each.object), each.place or each.object}
        if with_means:
            is_toast = each[:2] == ("BreadSliced", "cooked")
            names.update(["Toaster"] if is_toast else _MEANS.get(each.state, ()))
    return names


def _matching(claim: Claim, needs: Iterable[Need], with_pieces: bool) -> list[Condition]:
    """Return the conditions that make a claim true, whatever its number."""

    def matches(each: Condition) -> bool:
        is_same = is_kind(claim.object, each.object)
        implied = {"taken": ("in", "held"), "cooked": ("boiled",)}.get(claim.state or "", ())
        return (
            (is_same or (with_pieces and claim.object == uncut_type(each.object)))
            and (claim.state in (None, each.state) or each.state in implied)
            and is_kind(claim.place, each.place)
        )

    return [each for need in needs for each in conditions_in(need) if matches(each)]


def _count(claim: Claim, needs: Sequence[Need]) -> int:
    """Return how many objects a claim is wanted of. A count of what is sliced counts slices."""
    found = _matching(claim, needs, with_pieces=True)
    if claim.state == "sliced":
        wanted = _matching(claim._replace(state=None), needs, with_pieces=True)
        found = [each for each in wanted if is_piece(each.object)] or found
    if any(each.number == ALL for each in found):
        return ALL
    # One slice may be both cooked and placed, but it cannot be in two places.
    totals: dict[str, dict[str, int]] = {}
    for each in found:
        states = totals.setdefault(uncut_type(each.object), {})
        state = "in" if each.state == "held" else each.state
        is_shared = state in ("sliced", "clean")  # several hints may imply the same one
        states[state] = each.number + (0 if is_shared else states.get(state, 0))
    return sum(max(states.values()) for states in totals.values())


def _choice(query: Choose, goal: Goal, unmet: Sequence[Need]) -> Reply:
    """Of several true options, prefer one that is open, and one that the goal itself names."""
    named = _involved(needs_of(goal), with_means=False)
    ranks = {}
    replies = [true_reply(option, goal, unmet) for option in query.options]
    for index, (option, reply) in enumerate(zip(query.options, replies, strict=True)):
        if reply.kind not in ("yes", "pieces"):
            continue
        claims = option.claims if isinstance(option, Confirm) else ()
        is_named = all(any(is_kind(c.object, name) for name in named) for c in claims)
        is_open = _confirmation(claims, unmet, goal).kind != "no"
        ranks[index] = reply.kind == "yes", is_named, is_open
    if not ranks:
        return Reply("unknown" if Reply("unknown") in replies else "neither")
    return Reply("choice", number=max(ranks, key=ranks.__getitem__))


def _is_about(need: Need, name: str, as_place: bool) -> bool:
    if as_place:
        return is_kind(name, need.place)
    objects = [each.object for each in conditions_in(need)]
    return any(is_kind(name, each) or name == uncut_type(each) for each in objects)
