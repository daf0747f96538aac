"""Plans as lists of interactions, and their wording in both directions."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.teach.actions import INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES, preposition, words
from elba_pl.teach.subgoals import NAVIGATE, SubGoal

NEEDS_HAND = (Action.PLACE, Action.POUR, Action.SLICE)
DOOR_ACTIONS = (Action.OPEN, Action.CLOSE)
ALL_DONE = "That is all."

_OTHER_NAMES = {
    "ArmChair": "arm chair", "BaseballBat": "bat", "Bathtub": "tub", "Bread": "toast|loaf",
    "Cabinet": "cupboard", "CellPhone": "phone", "CoffeeMachine": "coffee maker|coffeemaker",
    "CounterTop": "counter|island", "CreditCard": "card", "DiningTable": "table",
    "DishSponge": "sponge", "Faucet": "tap", "Fridge": "refrigerator",
    "GarbageCan": "bin|trash|garbage", "HousePlant": "plant", "KeyChain": "key",
    "RemoteControl": "remote", "SideTable": "nightstand", "SoapBar": "soap", "Sofa": "couch",
    "StoveBurner": "stove|burner", "StoveKnob": "knob", "TissueBox": "tissue",
}  # fmt: skip
_CLASS_OF = {
    spelling: name
    for name in OBJECT_CLASSES[1:]
    for spelling in (words(name), name.lower(), *_OTHER_NAMES.get(name, "").split("|"))
    if spelling
}
_MENTION = re.compile(rf"\b({'|'.join(sorted(_CLASS_OF, key=len, reverse=True))})(?:e?s)?\b")
_VERBS = {
    Action.PICKUP: "pick up|pickup|grab|take|fetch",
    Action.PLACE: "put|place|set",
    Action.OPEN: "open",
    Action.CLOSE: "close|shut",
    Action.TOGGLE_ON: "turn on|toggle on|switch on",
    Action.TOGGLE_OFF: "turn off|toggle off|switch off",
    Action.SLICE: "slice|cut",
    Action.POUR: "pour|empty",
}
_CLAUSE_END = re.compile(r"[;.,!?]|\bthen\b|\band\b")


class Interaction(NamedTuple):
    """An interaction with an object class, done or planned. Getting there is implied."""

    action: Action
    target: str  # for Place and Pour, the destination


Deed = Interaction  # its name in the first release, where answerers met it


def interactions_of(actions: Iterable[str], targets: Iterable[str | None]) -> list[Interaction]:
    """The interactions among some actions, as far as their objects have a class."""
    return [
        Interaction(Action(action), target)
        for action, target in zip(actions, targets, strict=False)
        if action in INTERACTIONS and target and target in OBJECT_CLASSES
    ]


def held_after(interactions: Iterable[Interaction], held: str | None = None) -> str | None:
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


@lru_cache(maxsize=65536)
def mentions(text: str) -> tuple[str, ...]:
    """The object classes that a text names, in order, by their own or an everyday name."""
    return tuple(_CLASS_OF[name] for name in _MENTION.findall(text.lower()))


def subgoal_texts(interactions: Iterable[Interaction], held: str | None) -> tuple[str, ...]:
    """In the paper's words: `find mug`, `pickup mug`."""
    texts: list[str] = []
    last = None
    for interaction in interactions:
        verbs = (
            (interaction.action,) if interaction.target == last else (NAVIGATE, interaction.action)
        )
        texts += [SubGoal(verb, interaction.target, held or "object").text for verb in verbs]
        held, last = held_after([interaction], held), interaction.target
    return tuple(texts)


def instruction(interactions: Iterable[Interaction]) -> str:
    """As a Commander would say it: `Pick up the mug, then put it in the sink.`"""

    def clause(interaction: Interaction) -> str:
        verb = _VERBS[interaction.action].partition("|")[0]
        link = {Action.PLACE: f" it {preposition(interaction.target)}", Action.POUR: " it into"}
        return f"{verb}{link.get(interaction.action, '')} the {words(interaction.target)}"

    return f"{', then '.join(map(clause, interactions)).capitalize()}."


def read_interactions(text: str) -> list[Interaction]:
    """The interactions that sub-goals or an instruction spell out. The rest is passed over."""
    interactions = []
    for clause in _CLAUSE_END.split(text.lower()):
        starts = {
            a: m.start() for a, v in _VERBS.items() if (m := re.search(rf"\b({v})\b", clause))
        }
        if starts and (named := mentions(clause)):
            action = min(starts, key=starts.__getitem__)
            interactions.append(
                Interaction(action, named[-1 if action in (Action.PLACE, Action.POUR) else 0])
            )
    return interactions
