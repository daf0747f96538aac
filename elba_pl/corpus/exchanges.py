"""The questions that Drivers asked and the Commanders' replies."""

from pathlib import Path

from msgspec import Struct

from elba_pl.contracts.timeline import Utterance, dialogue_of
from elba_pl.teach.game import Event, read_game
from elba_pl.teach.instance import ActionRecord
from elba_pl.teach.subgoals import subgoals

_QUESTION_ACTS = frozenset(
    "AlternateQuestions Confirm RequestForInstruction RequestForObjectLocationAndOtherDetails "
    "RequestMore RequestOtherInfo".split()
)


class Exchange(Struct):
    """A question and its reply, with the game cut just before the question."""

    game_id: str
    dialogue: tuple[Utterance, ...]
    actions: tuple[str, ...]
    question: str
    answer: str
    next_subgoal: str | None  # what the Driver went on to do


def exchanges_of(path: Path) -> list[Exchange]:
    game = read_game(path)
    dialogue = dialogue_of(game.events)
    said = [event for event in game.events if event.is_utterance]
    steps = [ActionRecord.of(event) for event in game.events if event.is_step]
    exchanges = []
    for index, (question, reply) in enumerate(zip(dialogue, dialogue[1:], strict=False)):
        if _is_question(said[index]) and reply.speaker == "Commander":
            past = steps[: question.step]
            ahead = subgoals(steps[question.step :], past)
            exchanges.append(
                Exchange(
                    game.game_id,
                    dialogue[:index],
                    tuple(record.action_name for record in past),
                    question.text,
                    reply.text,
                    ahead[0].text if ahead else None,
                )
            )
    return exchanges


def _is_question(event: Event) -> bool:
    """By dialogue act; files from before the acts were added leave only the question mark."""
    if event.speaker != "Driver":
        return False
    acts = [act for act in event.da_metadata.das if act] if event.da_metadata else []
    return not _QUESTION_ACTS.isdisjoint(acts) if acts else "?" in (event.utterance or "")
