"""Plans as lists of interactions. `language.plans` words them and reads them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

NEEDS_HAND = (Action.PLACE, Action.POUR, Action.SLICE)
DOOR_ACTIONS = (Action.OPEN, Action.CLOSE)


class Interaction(NamedTuple):
    """An interaction with an object class, done or planned. Getting there is implied."""

    action: Action
    target: str  # for Place and Pour, the destination


def interactions_of(actions: Iterable[str], targets: Iterable[str | None]) -> list[Interaction]:
    """The interactions among some actions, as far as their objects have a class."""
    return [
        Interaction(Action(action), target)
        for action, target in zip(actions, targets, strict=False)
        if action in INTERACTIONS and target and target in OBJECT_CLASSES
    ]


def held_after(interactions: Iterable[Interaction], held: str | None = None) -> str | None:
    """Return the class that is in the hand after these, if `held` was before."""
    for action, target in interactions:
        held = target if action == Action.PICKUP else None if action == Action.PLACE else held
    return held


def without_searching(interactions: Sequence[Interaction]) -> list[Interaction]:
    """Without closed doors and those opened in vain, unless doors are all there is."""
    kept = [
        interaction
        for interaction, following in zip(interactions, [*interactions[1:], None], strict=False)
        if interaction.action not in DOOR_ACTIONS
        or (
            interaction.action == Action.OPEN and following and following.action not in DOOR_ACTIONS
        )
    ]
    return kept or list(interactions)


def past_of(briefing: Briefing) -> list[Utterance | Interaction]:
    """What was said and done, in the order in which it happened."""
    said = [(utterance.step, 0, utterance) for utterance in briefing.dialogue]
    done = [
        (step, 1, interaction)
        for step, (action, target) in enumerate(
            zip(briefing.actions, briefing.targets, strict=False)
        )
        for interaction in interactions_of([action], [target])
    ]
    events: list[tuple[int, int, Utterance | Interaction]] = [*said, *done]
    return [event for _, _, event in sorted(events, key=lambda entry: entry[:2])]


def done_in(briefing: Briefing) -> tuple[Interaction, ...]:
    """Return the interactions of a past."""
    return tuple(interactions_of(briefing.actions, briefing.targets))


def held_in(briefing: Briefing) -> str | None:
    """Return the class that is in the hand after a past."""
    return held_after(done_in(briefing))
