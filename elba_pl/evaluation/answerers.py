"""From the answerer's settings to an answerer. It needs no torch."""

from elba_pl.contracts.scene import Answerer
from elba_pl.evaluation.outside.answerer import OutsideAnswerer
from elba_pl.oracle.answerers.commander import CommanderAnswerer
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.answerer import GoalAnswerer
from elba_pl.oracle.answerers.scene import SceneAnswerer


def named_answerer(config: AnswererConfig, seed: int) -> Answerer:
    """Return the answerer that `config.answerer` names, with no tampering."""
    if config.answerer == "goal":
        return GoalAnswerer(config, seed)
    if config.answerer == "scene":
        return SceneAnswerer(config.colours)
    if config.answerer == "commander":
        return CommanderAnswerer(SceneAnswerer(config.colours))
    return OutsideAnswerer(config.answerer)
