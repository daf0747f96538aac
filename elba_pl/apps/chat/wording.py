"""The agent's readings, sub-goals and failures in plain words."""

from collections.abc import Sequence

from msgspec import structs

from elba_pl.contracts.goals import ALL, SentenceReading, Target, Whereabouts, Which
from elba_pl.goal_agent.asking.conditions import instructed_targets
from elba_pl.goal_agent.planning.planner import SubGoal
from elba_pl.goal_agent.skills.outcome import Outcome
from elba_pl.language.names import noun, place_text, plural
from elba_pl.language.which import LOOKS, which_text
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import preposition, uncut_type
from elba_pl.teach.objects import is_piece

_BEFORE_PLACING = {
    "taken": "pick up {}", "clean": "wash {}", "empty": "empty {}", "water": "fill {} with water",
    "coffee": "fill {} with coffee", "boiled": "boil {}", "cooked": "cook {}", "sliced": "slice {}",
}  # fmt: skip
_AFTER_PLACING = {
    "open": "open {}", "closed": "close {}", "on": "turn {} on", "off": "turn {} off",
    "held": "pick up {}",
}  # fmt: skip
_PAST: dict[str, str] = {
    Action.PICKUP: "picked up the {held}", Action.SLICE: "sliced the {target}",
    Action.PLACE: "put the {held} {target}", Action.POUR: "emptied the {held} {target}",
    Action.OPEN: "opened the {target}", Action.CLOSE: "closed the {target}",
    Action.TOGGLE_ON: "turned on the {target}", Action.TOGGLE_OFF: "turned off the {target}",
}  # fmt: skip
_REASONS = {
    "not_found": "I found no {} that would do",
    "unreachable": "I could not reach the {}",
    "refused": "it did not work on the {}",
    "no_room": "it does not fit the {}",
    "hand": "I did not have the right thing in my hand",
}
_SIDES = {"left": "to my left", "right": "to my right", "front": "ahead", "behind": "behind me"}
_ORDINALS = {1: "first", 2: "second", 3: "third", -1: "last"}
_COURTESIES = {"thanks": "Glad to help.", "unknown": "Then I will judge for myself."}
_PLAIN = SentenceReading("instruction")


def described(name: str, reading: SentenceReading) -> str:
    """Return a class's noun, with as much of its description as the agent can go by."""
    which = next((each for each in reading.which if each.object == name), Which(name))
    traits = tuple(each for each in which.traits if each not in LOOKS)
    unlike = which.unlike if which.unlike and {*which.unlike.traits}.isdisjoint(LOOKS) else None
    return which_text(structs.replace(which, traits=traits, unlike=unlike))


def target_text(target: Target, reading: SentenceReading = _PLAIN) -> str:
    """Such as `wash the mug and put it in the sink`. `reading` is the instruction, if any."""
    name, is_other = noun(target.object), reading.is_other
    one = "the other" if is_other else "one" if is_piece(target.object) else "the"
    phrase = described(target.object, reading)
    plurals = phrase.replace(name, plural(name), 1).replace("that is", "that are")
    counted = {1: f"{one} {phrase}", ALL: f"every {phrase}"}
    subject = counted.get(target.number, f"{target.number} {plurals}")
    if is_other and target.states == ("sliced",) and not target.place:
        subject = f"another {name}"  # its number includes those that are cut already
    forms = [form for state, form in _BEFORE_PLACING.items() if state in target.states]
    if target.object == "HousePlant" and "water" in target.states:
        forms = ["water {}"]
    if target.object == "BreadSliced":
        forms = [form.replace("cook", "toast") for form in forms]
    if spot := dict(reading.spots).get(uncut_type(target.object)):
        forms.append("put {} " + (spot if spot in ("down", "back") else f"by the {noun(spot)}"))
    elif place := target.place:
        inside = preposition(place.removesuffix("Basin"))
        forms.append(f"put {{}} {inside} the {described(place, reading)}")
    forms += [form for state, form in _AFTER_PLACING.items() if state in target.states]
    first, *rest = forms or ["find {}"]
    pronoun = "it" if target.number == 1 else "them"
    later = [form.replace("up {}", "{} up").format(pronoun) for form in rest]
    return " and ".join([first.format(subject), *later])


def goal_texts(reading: SentenceReading) -> list[str]:
    """Return the words of each thing that an instruction wants."""
    return [target_text(each, reading) for each in instructed_targets(reading)]


def subgoal_text(subgoal: SubGoal) -> str:
    """Such as `put the mug in the sink`."""
    if subgoal.verb == "find more":
        return f"find another {noun(subgoal.kind)}"
    verb = "make coffee in" if subgoal.verb == "brew" else subgoal.verb
    text = f"{verb} the {noun(subgoal.kind)}"
    return f"{text} {place_text(subgoal.other.kind)}" if verb == "put" and subgoal.other else text


def action_text(action: str, target: str, held: str | None) -> str:
    """Such as `put the mug in the sink`.

    Args:
        action: An interaction.
        target: What was clicked, as a replay words it: `faucet`, `in sink`.
        held: The type of what was in the hand before it, or else after.
    """
    if action in (Action.PLACE, Action.POUR):
        target = target.replace(" ", " the ", 1).removesuffix(" basin")
    return _PAST[action].format(target=target, held=noun(held) if held else target)


def failure_reason(
    failures: Sequence[Outcome], absent: Sequence[str | None], reading: SentenceReading
) -> str:
    """Such as `: I found no knife`, or nothing if no reason is known.

    Args:
        failures: Of the sub-goals, in order. A search in vain may only follow the true cause.
        absent: The wanted classes that are taken not to be in the room.
        reading: The instruction.
    """
    sought = {each.about for each in failures if each.reason == "not_found"}
    causes = [each for each in failures if each.reason == "no_room"]
    causes = causes or [e for e in failures if e.reason != "not_found" and e.about in sought]
    causes = causes or [*failures]
    if causes:
        reason, about = causes[-1]
        return ": " + _REASONS[reason or "refused"].format(described(about, reading))
    return f": there is no {noun(absent[0])}" if absent and absent[0] else ""


def reading_text(reading: SentenceReading, is_answer: bool, sought: str | None) -> str | None:
    """Return what the agent says that a sentence has told it; None if it did not understand.

    Args:
        reading: Of the sentence.
        is_answer: Whether it answers a question about the goal.
        sought: The class that "there is none" would be about.
    """
    parts = []
    if reading.goal:
        parts.append(f"I will {', and '.join(goal_texts(reading))}.")
        meant = [*reading.which, *(each.unlike for each in reading.which if each.unlike)]
        if any(trait in LOOKS for each in meant for trait in each.traits):
            parts.append("I cannot tell colours or sizes, so it may not be the one that you mean.")
    elif reading.is_other and not is_answer:
        parts.append("I will choose another.")
    parts += [f"I will leave the {noun(name)} alone." for name in reading.avoid]
    if reading.place and (where := whereabouts_text(reading.place)):
        parts.append(f"I will look {where}.")
    if reading.kind == "absent" and (name := next(iter(reading.named), sought)):
        parts.append(f"I will stop looking for the {noun(name)}.")
    if not parts and is_answer:
        number = "all" if reading.number == ALL else reading.number
        choice = ", ".join(map(noun, reading.named)) or number if reading.is_choice else None
        option = reading.option and f"the {_ORDINALS.get(reading.option, 'other')}"
        if told := option or choice or reading.verdict or (reading.kind == "done" and "nothing"):
            parts.append(f"I understood: {told}.")
    if not parts and reading.kind == "unclear" and (reading.is_choice or reading.unread):
        return None
    return " ".join(parts) or _COURTESIES.get(reading.kind, "")


def whereabouts_text(where: Whereabouts) -> str:
    """Such as `to my left, in the cabinet`."""
    parts = [
        where.side and _SIDES[where.side],
        where.container and place_text(where.container),
        where.near and f"near the {noun(where.near)}",
    ]
    return ", ".join(filter(None, parts))
