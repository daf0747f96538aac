"""Labelled sentences from TEACh's Commanders, by their dialogue acts and what the Driver did."""

from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.parallel import map_games
from elba_pl.goal_agent.reader.network import STATES, Mark, Sentence
from elba_pl.language.tokens import Token, tokenize
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.game import Event, read_game
from elba_pl.teach.lexicon import base_type

_VERSION = 1  # raise it when `_remarks` changes
_KINDS = {"InformationOnObjectDetails": "place", "Affirm": "yes", "Deny": "no"}
_CLOSING_ACTS = {"FeedbackPositive", "Acknowledge"}
_CLOSING_WORDS = {"done", "all", "finished", "complete", "completed", "everything", "thats"}
_SHORT = 4  # tokens; a longer yes or no goes on to say something else
# Commanders' "instructions" include where to walk or look, and what to leave undone.
_NO_GOAL = frozenset(
    "go look check move walk try see search come head no not dont remove clear find".split()
)


class _Remark(Struct):
    """A Commander's message that is one dialogue act.

    Attributes:
        then: The Driver's interactions up to the next instruction, as action and object class.
        is_after_all: Whether the Driver did nothing more in the game.
    """

    text: str
    act: str
    then: list[tuple[str, str]]
    is_after_all: bool


def commander_sentences(corpus: Corpus, split: str) -> list[Sentence]:
    files = corpus.folder.game_files(split)
    games = cached_value(
        corpus.cache / f"remarks-{hash_value(_VERSION, [path.name for path in files])}.msgpack",
        list[list[_Remark]],
        lambda: list(map_games(_remarks, [(path,) for path in files], "Reading the Commanders")),
    )
    return [sentence for game in games for remark in game if (sentence := _labelled(remark))]


def _acts(event: Event) -> set[str]:
    is_labelled = event.is_utterance and event.speaker == "Commander" and event.da_metadata
    acts = event.da_metadata.das if is_labelled and event.da_metadata else []
    return {act for act in acts if act and act != "Greetings/Salutations"}


def _remarks(path: Path) -> list[_Remark]:
    events = [e for e in read_game(path).events if _acts(e) or (e.is_interaction and e.success)]
    remarks = []
    for index, event in enumerate(events):
        if len(acts := _acts(event)) == 1:
            later = events[index + 1 :]
            soon = takewhile(lambda each: "Instruction" not in _acts(each), later)
            then = [(each.name, base_type(each.oid)) for each in soon if each.oid]
            is_after_all = not any(each.is_interaction for each in later)
            remarks.append(_Remark(event.utterance or "", acts.pop(), then, is_after_all))
    return remarks


def _labelled(remark: _Remark) -> Sentence | None:
    tokens = tokenize(remark.text)
    words = {token.text for token in tokens}
    if remark.act == "Instruction":
        return None if words & _NO_GOAL else _instruction(tokens, remark.then)
    kind, is_closing = _KINDS.get(remark.act), bool(words & _CLOSING_WORDS)
    if remark.is_after_all and is_closing and remark.act in _CLOSING_ACTS:
        kind = "done"
    elif kind == "place":
        # A bare name is a choice, and a message with no name seldom says where.
        kind = kind if len(tokens) > _SHORT and any(token.name for token in tokens) else None
        kind = None if words & {"no", "not", "need", "needs", "dirty", "clean"} else kind
    elif len(tokens) > _SHORT or is_closing:
        kind = None
    return Sentence(tokens, {"kind": kind}, {0: Mark("word")}) if kind else None


def _instruction(tokens: list[Token], then: list[tuple[str, str]]) -> Sentence | None:
    """The first object named is a goal, if the Driver went on to take or slice it."""
    handled = {target for action, target in then if action in ("Pickup", "Slice")}
    first = next((at for at, token in enumerate(tokens) if token.name), 0)
    if first < 2 or not (meant := handled.intersection(tokens[first].meanings)):
        return None
    is_tool = bool(meant & {"Knife", "ButterKnife"})
    mark = Mark(None if is_tool else "goal", unsure=STATES)
    return Sentence(tokens, {"kind": "instruction"}, {first: mark})
