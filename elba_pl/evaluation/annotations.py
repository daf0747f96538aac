"""What a record gets after its episode: a text agent's log, and the language model's use."""

from collections.abc import Callable

from elba_pl.contracts.agent import RolloutAgent
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.evaluation.outside.text_agent import OutsideTextAgent
from elba_pl.llm.client import client_for
from elba_pl.settings.evaluation import EvalConfig


def annotator(config: EvalConfig, agent: RolloutAgent) -> Callable[[EpisodeRecord], None]:
    """Return a function that completes each record of a run that is about to begin."""
    client = client_for(config) if config.llm_url else None
    if client:
        client.reset_usage()

    def annotate(record: EpisodeRecord) -> None:
        if isinstance(agent, OutsideTextAgent):
            agent.annotate(record)
        if client:
            record.llm = client.take_usage(record.instance_id)

    return annotate
