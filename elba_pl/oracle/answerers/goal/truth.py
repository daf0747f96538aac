"""True replies from a goal and what is open of it. They need neither words nor a room."""

from collections.abc import Iterable, Sequence
from functools import partial

from elba_pl.contracts.coverage import IMPLYING, changes_for, names_in, working_rank
from elba_pl.contracts.goals import ALL, Condition, Goal, Target
from elba_pl.oracle.answerers.goal import queries as q
from elba_pl.oracle.answerers.goal.queries import ANY_NUMBER, ANYTHING, Need, Query, Reply
from elba_pl.oracle.answerers.goal.scene import task_hints, task_parts
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import is_a, is_piece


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
        case q.Confirm():
            return _confirmation(query, unmet if query.is_still else needs_of(goal), goal)
        case q.IsTask(name):  # an EDH goal does not say what task it serves
            return yes_or_no(name in task_parts(goal.task)) if goal.task else Reply("unknown")
        case q.IsTogether(claim):
            parts = map(subject_of, needs_of(goal))
            shared = [each for each in parts if isinstance(each, Target) and each.is_together]
            return yes_or_no(bool(matching(claim, shared, with_pieces=True)))
        case q.IsDone(name) if name and not _about(name, needs_of(goal)):
            return Reply("nothing")
        case q.IsDone(name):
            return yes_or_no(not (_about(name, unmet) if name else unmet))
        case q.Choose():
            return _choice(query, goal, unmet)
        case q.HowMany(claim, in_room=False):
            return Reply("number", number=count_of(claim, needs_of(goal)))
        case q.About(name):
            return Reply("needs", about) if (about := _about(name, unmet)) else Reply("nothing")
        case q.Fitting(claim):
            found = matching(claim, in_working_order(unmet), with_pieces=True)
            if claim.object == ANYTHING and not claim.conditions():  # the ingredients
                found = [each for each in found if is_a(each.object, "Food")]
            names = dict.fromkeys(Condition(uncut_type(each.object), "taken") for each in found)
            return Reply("names", tuple(names)) if names else Reply("nothing")
        case q.WhatNext():
            return Reply("needs", (in_working_order(unmet)[0],)) if unmet else Reply("done")
    raise ElbaError(f"{query} is about the room. Put it to a GoalAnswerer, with a scene.")


def yes_or_no(is_so: bool) -> Reply:
    return Reply("yes" if is_so else "no")


def in_working_order(needs: Iterable[Need]) -> list[Need]:
    """Return conditions in an order in which none undoes an earlier one. Hints keep theirs."""

    def rank(need: Need) -> tuple[int, int]:
        return (0, 0) if isinstance(need, Target) else working_rank(need)

    return sorted(needs, key=rank)


def subject_of(need: Need) -> Need:
    """Return a hint to add to a dish as one about what is added, and any other need as it is."""
    if isinstance(need, Target) and need.holds and need.holds[-1].number:
        return need.holds[-1]._replace(place=need.object, is_together=True)
    return need


def is_kind(name: str, other: str | None) -> bool:
    """Return whether two names can mean one object, as `Mug` and `Drinkware` can."""
    return other is not None and (name == ANYTHING or is_a(name, other) or is_a(other, name))


def _changes(needs: Iterable[Need]) -> list[Condition]:
    return [each for need in needs for each in changes_for(need)]


def _confirmation(query: q.Confirm, needs: Sequence[Need], goal: Goal) -> Reply:
    def are_true(with_pieces: bool) -> bool:
        is_wanted = partial(_is_wanted, needs=needs, with_pieces=with_pieces)
        return all(map(is_wanted, query.claims)) and not any(map(is_wanted, query.denied))

    # Only an EDH goal can want one thing of a loaf, and another of its slices.
    if are_true(with_pieces=goal.task is not None):
        return Reply("yes")
    return Reply("pieces" if are_true(with_pieces=True) else "no")


def _is_wanted(claim: Target, needs: Sequence[Need], with_pieces: bool) -> bool:
    if claim.number not in (ANY_NUMBER, ALL):
        return count_of(claim, needs) == claim.number
    if not (claim.states or claim.place or claim.number == ALL):
        names = names_in(_changes(needs), with_means=True)
        return any(is_kind(claim.object, name) for name in names)
    found, hints = matching(claim, needs, with_pieces), [n for n in needs if isinstance(n, Target)]
    if claim.number == ALL and hints:
        whole = [each.object for each in found if each.number == ALL]
        return any(claim.object == ANYTHING or is_a(claim.object, name) for name in whole)
    is_tool = "taken" in claim.states and is_kind(claim.object, "Knives")
    return bool(found) or (is_tool and any(each.state == "sliced" for each in _changes(hints)))


def matching(claim: Target, needs: Iterable[Need], with_pieces: bool) -> list[Condition]:
    """Return the conditions that make a claim true, whatever its number."""

    def matches(each: Condition) -> bool:
        is_same = is_kind(claim.object, each.object)
        return (
            (is_same or (with_pieces and claim.object == uncut_type(each.object)))
            and all(each.state in (state, *IMPLYING.get(state, ())) for state in claim.states)
            and (claim.place is None or is_kind(claim.place, each.place))
        )

    return list(filter(matches, _changes(needs)))


def count_of(claim: Target, needs: Sequence[Need]) -> int:
    """Return how many objects a claim is wanted of. A count of what is sliced counts slices."""
    found = matching(claim, needs, with_pieces=True)
    if "sliced" in claim.states:
        wanted = matching(claim._replace(states=()), needs, with_pieces=True)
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


def _choice(query: q.Choose, goal: Goal, unmet: Sequence[Need]) -> Reply:
    """Of several true options, prefer one that is open, and one that the goal itself names."""
    named = names_in(_changes(needs_of(goal)), with_means=False)
    ranks = {}
    replies = [true_reply(option, goal, unmet) for option in query.options]
    for index, (option, reply) in enumerate(zip(query.options, replies, strict=True)):
        if reply.kind not in ("yes", "pieces"):
            continue
        asked = option if isinstance(option, q.Confirm) else q.Confirm(())
        objects = [each.object for each in (*asked.claims, *asked.denied)]
        is_named = all(any(is_kind(each, name) for name in named) for each in objects)
        is_open = _confirmation(asked, unmet, goal).kind != "no"
        ranks[index] = reply.kind == "yes", is_named, is_open
    if not ranks:
        return Reply("unknown" if Reply("unknown") in replies else "neither")
    best = max(ranks, key=ranks.__getitem__)
    also = tuple(at for at in ranks if query.is_inclusive and at != best and ranks[at][1])
    return Reply("choice", number=best, also=also)


def _about(name: str, unmet: Sequence[Need]) -> tuple[Need, ...]:
    """Return the open needs of the first object that a name can mean.

    What goes on a dish is its own object, so of such hints the dish gets only the first.
    """

    def is_meant(each: Need) -> bool:
        return is_kind(name, each.object) or name == uncut_type(each.object)

    needs = [need for need in in_working_order(unmet) if any(map(is_meant, changes_for(need)))]
    own = [need for need in needs if is_meant(subject_of(need))] or needs[:1]
    subjects = [uncut_type(subject_of(need).object) for need in own]
    return tuple(need for need, each in zip(own, subjects, strict=True) if each == subjects[0])
