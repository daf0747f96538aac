"""The live benchmark, which is our own: a whole task, from its first instruction alone."""

import re
from collections.abc import Sequence

from msgspec import structs

from elba_pl.teach.game import Event, Game
from elba_pl.teach.instance import TfdInstance

_SMALL_TALK = frozenset(
    """hi hii hello hey hola there good morning afternoon evening day how are you doing i am im m
    fine great well ok okay yes yeah sure thanks thank ready driver robot friend buddy again welcome
    one sec second moment minute just a wait please let me s see check start begin get started
    too and""".split()
)


def live_instance(tfd: TfdInstance, game: Game) -> TfdInstance:
    """Return a game's TfD instance, without what was said after the first instruction."""
    heard = opening_length([event for event in game.events if event.is_utterance])
    return structs.replace(
        tfd,
        instance_id=f"{game.game_id}.live",
        dialog_history=tfd.dialog_history[:heard],
        dialog_history_cleaned=tfd.dialog_history_cleaned[:heard],
    )


def opening_length(utterances: Sequence[Event]) -> int:
    """Return how many utterances lead up to and include the Commander's first instruction.

    That is its first line with the dialogue act `Instruction`. If no line has that act, it is its
    first line that is more than small talk. If there is none of those either, all are heard.
    """
    lines = [
        (count, event)
        for count, event in enumerate(utterances, 1)
        if event.speaker == "Commander" and not _is_small_talk(event.utterance or "")
    ]
    marked = [
        n for n, event in lines if event.da_metadata and "Instruction" in event.da_metadata.das
    ]
    return marked[0] if marked else lines[0][0] if lines else len(utterances)


def _is_small_talk(text: str) -> bool:
    return _SMALL_TALK.issuperset(re.findall(r"[a-z]+", text.lower()))
