"""Sentences that TEACh's Commanders wrote, with the model-labelled readings of `labels.txt`.

A reading is a kind with its facets, such as `place side=left in=Drawer near=Sink`, or goals, such
as `Mug*2>Sink+clean it>Plate -Knife`.
"""

import re
import zlib
from pathlib import Path

from elba_pl.contracts.goals import ALL
from elba_pl.corpus.corpus import Corpus
from elba_pl.goal_agent.reader.network import FACETS, Mark, Role, Sentence
from elba_pl.language.tokens import Token, split_sentences, split_words, tokenize
from elba_pl.teach.game import read_game

_GOAL = re.compile(r"(\w+)(?:\*(\w+))?(?:>(\w+))?(.*)")
_SELDOM_NAMES = ("water", "coffee", "toast", "microwave")
_ROLES: dict[str, Role] = {"in": "container", "near": "near"}


def commander_sentences(corpus: Corpus, split: str) -> list[Sentence]:
    games = corpus.of_games(split, "messages", list[str], _messages)
    texts = (text for game in games for message in game for text in split_sentences(message))
    by_key = {key_of(text): text for text in texts}
    lines = Path(__file__).with_name("labels.txt").read_text().splitlines()
    rows = (line.split(": ") for line in lines if not line.startswith("#"))
    found = ((by_key[k], label) for label, keys in rows for k in keys.split() if k in by_key)
    return [sentence for text, label in found if (sentence := labelled(text, label))]


def key_of(text: str) -> str:
    """Return what stands for a sentence in `labels.txt`, which may quote no game."""
    return f"{zlib.crc32(' '.join(split_words(text)).strip(' .!').encode()):08x}"


def _messages(path: Path) -> list[str]:
    events = read_game(path).events
    return [e.utterance or "" for e in events if e.is_utterance and e.speaker == "Commander"]


def labelled(text: str, label: str) -> Sentence | None:
    """Find a reading's objects in its sentence. Return None if the lexicon misses one."""
    tokens, parts = tokenize(text), label.split()
    kind = parts.pop(0) if parts[0] in FACETS["kind"] else "instruction"
    facets = {"kind": kind, "side": "none", "whole": "none"}
    if kind in ("yes", "no"):
        facets["verdict"] = kind
    elif kind in ("done", "thanks"):
        facets["last"] = "yes" if kind == "done" else "no"
    marks = {0: Mark("word")} | {
        at: Mark("word" if token.name in _SELDOM_NAMES else "named")
        for at, token in enumerate(tokens)
        if token.name
    }
    try:
        for part in parts:
            key, _, value = part.partition("=")
            if key in FACETS:
                facets[key] = value
            elif value:
                marks[_index(tokens, value, 0)].role = _ROLES[key]
            elif part.startswith("-"):
                marks[_index(tokens, part[1:], 0)].role = "avoid"
            else:
                _mark_goal(part, tokens, marks)
    except LookupError:
        return None
    unread = {*range(1, len(tokens))} if kind == "unclear" else set()
    return Sentence(tokens, facets, marks, {"unread": unread})


def _index(tokens: list[Token], name: str, after: int) -> int:
    """Return the token that names a class: by its own name if any does, and after another."""
    found = [at for at, token in enumerate(tokens) if name in token.meanings and at != after]
    found.sort(key=lambda at: (tokens[at].name in _SELDOM_NAMES, at < after))
    return 0 if name == "it" else found[0]


def _mark_goal(entry: str, tokens: list[Token], marks: dict[int, Mark]) -> None:
    name, count, place, states = _GOAL.findall(entry)[0]
    mark = marks[at := _index(tokens, name, 0)]
    mark.role, mark.states = "goal", tuple(states.split("+")[1:])
    mark.place = place or "nowhere"
    if mark.place not in ("nowhere", "somewhere"):
        mark.place = _index(tokens, place, at)
    number = ALL if count == "all" else int(count or 1)
    said = [index for index, token in enumerate(tokens) if token.number == number]
    nearest = min(said, key=lambda index: (index > at, abs(index - at)), default=None)
    unsaid = {1: "one", 2: "several", ALL: "all"}
    mark.number = unsaid[number] if nearest is None or number == 1 else nearest
    if isinstance(mark.number, int):
        marks[mark.number] = Mark("named")
