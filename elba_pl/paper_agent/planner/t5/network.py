"""The Planner (Eq. 9): future sub-goals from the dialogue and the names of all actions."""

from collections.abc import Sequence

from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.timeline import Utterance
from elba_pl.learning.t5 import TextToText
from elba_pl.teach.actions import ACTIONS
from elba_pl.teach.lexicon import words
from elba_pl.teach.subgoals import SEPARATOR

_ACTION_NAMES = " ".join(words(action) for action in ACTIONS)


class T5Planner(TextToText):
    def source(self, dialogue: Sequence[Utterance]) -> str:
        return f"{self.recent(dialogue)} actions: {_ACTION_NAMES}"


def split_plan(text: str) -> Plan:
    parts = (part.strip() for part in text.split(SEPARATOR.strip()))
    return tuple(part for part in parts if part)
