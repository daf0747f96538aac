"""A game as networks read it: utterances and interactions, in order, without the searching."""

from itertools import groupby

from elba_pl.contracts.plans import Interaction, past_of, without_searching
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.teach.actions import TEXT

Timeline = list[Utterance | Interaction]


def timeline_of(briefing: Briefing) -> Timeline:
    timeline: Timeline = []
    for _, group in groupby(past_of(briefing), type):
        run = list(group)
        timeline += (
            without_searching([event for event in run if isinstance(event, Interaction)]) or run
        )
    return timeline


def is_whole_game(briefing: Briefing) -> bool:
    """TfD gives the dialogue without the steps, though the Driver's own utterances are steps."""
    return TEXT not in briefing.actions and any(u.speaker == "Driver" for u in briefing.dialogue)
