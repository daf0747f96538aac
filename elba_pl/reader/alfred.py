"""Labelled sentences from ALFRED (Shridhar et al., CVPR 2020), whose crowd workers wrote them.

ALFRED labels the demonstration, not the sentence. So a label is used only if the sentence has
words for it: "put the egg on the table" must not come to mean that the egg is cooked.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from elba_pl.language.names import CLASSES
from elba_pl.reader.labels import Mark, Sentence, plain_facets
from elba_pl.reader.tokens import Token, tokenize
from elba_pl.storage.errors import ElbaError

_REMEDY = "Give ALFRED's json_2.1.0 folder, which holds train/ and valid_seen/."
_TYPES = {name.lower(): name for name in CLASSES} | {
    "sinkbasin": "Sink", "bathtubbasin": "Bathtub", "glassbottle": "Bottle",
}  # fmt: skip
_CUES = {
    "clean": re.compile(r"clean|wash(?! ?(cloth|rag))|rins|wet|damp|soak"),
    "cooked": re.compile(r"heat|cook|warm|hot|microwaved|^microwave|toast(?!er)|bake|nuke"),
    "sliced": re.compile(r"slic|cut|piece|chop|wedge|half|chunk|dice"),
}
_SOURCE = {"from", "off", "out"}
_IMPLIED = {
    "GarbageCan": re.compile(r"throw|discard|dispos|toss"),
    "Fridge": re.compile(r"chill|cool|refrigerat"),
    "Cabinet": re.compile(r"(under|underneath|below|beneath) (the |a )?(sink|counter)"),
    "CounterTop": re.compile(r"(by|next to|near|beside|of) (the |a )?(sink|toaster|microw|stove)"),
}
_DOORS = re.compile(r"open|clos|shut")
_PUTS = re.compile(r"\b(put|place|set|carry|bring|move|drop|leave)\b")
_TASK_STATES = {
    "pick_clean_then_place_in_recep": "clean",
    "pick_heat_then_place_in_recep": "cooked",
    "look_at_obj_in_light": "held",
}
_STEP_STATES = {
    "PickupObject": "held", "ToggleObject": "on", "SliceObject": "sliced",
    "CleanObject": "clean", "HeatObject": "cooked",
}  # fmt: skip


class _Description(Struct):
    task_desc: str
    high_descs: list[str]


class _Descriptions(Struct):
    anns: list[_Description]


class _Parameters(Struct):
    object_target: str
    object_sliced: bool
    mrecep_target: str
    parent_target: str
    toggle_target: str


class _Action(Struct):
    action: str
    args: list[str]


class _Step(Struct):
    discrete_action: _Action


class _Plan(Struct):
    high_pddl: list[_Step]


class Trial(Struct):
    """What the reader needs of a `traj_data.json`."""

    task_type: str
    pddl_params: _Parameters
    turk_annotations: _Descriptions
    plan: _Plan


class Wanted(NamedTuple):
    """An end state, by a demonstration."""

    object: str | None
    place: str | None = None
    states: tuple[str, ...] = ()
    is_pair: bool = False


def read_trials(folder: Path, split: str) -> list[Trial]:
    files = sorted((folder / split).glob("*/*/traj_data.json"))
    if not files:
        raise ElbaError(f"{folder}: it has no {split}/*/*/traj_data.json. {_REMEDY}")
    trials = []
    for path in files:
        try:
            trials.append(msgspec.json.decode(path.read_bytes(), type=Trial))
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ElbaError(f"{path}: {error}. Unpack ALFRED's archive again.") from error
    return trials


def wanted_by(trial: Trial) -> list[Wanted]:
    """Return a trial's end states, that of its main object first."""
    given = trial.pddl_params
    place, carrier = _type(given.parent_target), _type(given.mrecep_target)
    states = [_TASK_STATES.get(trial.task_type), "sliced" if given.object_sliced else None]
    is_pair = trial.task_type == "pick_two_obj_and_place"
    main = Wanted(_type(given.object_target), carrier or place, (*filter(None, states),), is_pair)
    if given.toggle_target:
        return [main, Wanted(_type(given.toggle_target), states=("on",))]
    return [main, Wanted(carrier, place)] if carrier else [main]


def task_sentences(trials: list[Trial]) -> Iterator[Sentence]:
    for trial in trials:
        for description in trial.turk_annotations.anns:
            if sentence := _labelled(description.task_desc, wanted_by(trial)):
                yield sentence


def step_sentences(trials: list[Trial]) -> Iterator[Sentence]:
    """Yield the descriptions of single steps that say one thing, and not how to walk."""
    for trial in trials:
        for description in trial.turk_annotations.anns:
            for text, step in zip(description.high_descs, trial.plan.high_pddl, strict=False):
                wanted = _wanted_of_step(text.lower(), step.discrete_action)
                if wanted and (sentence := _labelled(text, [wanted], is_step=True)):
                    yield sentence


def _type(name: str) -> str | None:
    return _TYPES.get(name.lower())


def _wanted_of_step(text: str, step: _Action) -> Wanted | None:
    if step.action == "PutObject" and len(step.args) == 2:
        place = _type(step.args[1])
        return Wanted(_type(step.args[0]), place) if place else None
    state = _STEP_STATES.get(step.action)
    if not state or not step.args or _PUTS.search(text) or " off" in text and state == "on":
        return None
    if state in _CUES and not _CUES[state].search(text):
        return None
    return Wanted(_type(step.args[0]), states=(state,))


def _labelled(text: str, wanted: list[Wanted], is_step: bool = False) -> Sentence | None:
    """Find the wanted objects and places in a sentence. Return None if one is not named."""
    tokens, text = tokenize(text), text.lower()
    objects = {each.object for each in wanted}
    # Another name of a wanted object may repeat its goal, and a door may be meant to stay open.
    marks = {
        at: Mark(None if objects & {*token.meanings} or _DOORS.search(text) else "named")
        for at, token in enumerate(tokens)
        if token.name and token.name not in ("water", "microwave", "light")
    } | {0: Mark("word")}
    cued = {state for state, cue in _CUES.items() if cue.search(text)}
    for each in wanted:
        found = [at for at, token in enumerate(tokens) if each.object in token.meanings]
        place = _place(tokens, each.place, found[0]) if each.place and found else None
        if not found or (each.place and place is None):
            return None
        at, states = found[0], set(each.states)
        unsure = (states & _CUES.keys()) - cued
        if is_step or len(wanted) > 1:
            unsure |= cued - states
        if is_step and not each.place and "held" not in states:
            unsure.add("held")
        marks[at] = Mark(
            "goal",
            _meant(tokens[at], each.object),
            each.states,
            tuple(sorted(unsure)),
            place or "nowhere",
        )
        marks[at].number = _count(tokens, at) if each.is_pair else None if is_step else "one"
        if not each.is_pair and any(token.number for token in tokens[:at]):
            marks[at].number = None
        if isinstance(place, int) and each.place not in objects:
            marks[place] = Mark(marks.get(place, Mark("named")).role, each.place)
    facets = plain_facets("instruction")
    if re.search("other|second", text):
        del facets["other"]
    return Sentence(tokens, facets, marks)


def _meant(token: Token, name: str | None) -> str | None:
    """A butter knife is a knife, so one that is called a knife teaches nothing."""
    return None if name == "ButterKnife" and token.name == "knife" else name


def _place(tokens: list[Token], place: str, goal: int) -> int | str | None:
    """Return the token that names where an object goes, rather than where it comes from."""
    text = " ".join(token.text for token in tokens)
    named = [at for at, token in enumerate(tokens) if at != goal and place in token.meanings]
    found = [at for at in named if _SOURCE.isdisjoint(t.text for t in tokens[max(0, at - 3) : at])]
    found = found or (named if re.search(r"\b(back|return|replace)\b", text) else [])
    if not found:
        return place if place in _IMPLIED and _IMPLIED[place].search(text) else None
    return min(found, key=lambda at: (at < goal, tokens[at].meanings[0] != place, -at))


def _count(tokens: list[Token], goal: int) -> int | str | None:
    """Return what says that there are two."""
    said = next((at for at, token in enumerate(tokens) if token.number == 2), None)
    return said or ("several" if any(token.is_plural for token in tokens[: goal + 1]) else None)
