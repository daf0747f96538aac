"""The settings of what is asked."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import Settings, setting


@dataclass(frozen=True)
class ProposerConfig(Settings):
    """Which candidate questions are made.

    Args:
        qa: oracle asks the templates, generated the QA Generator's questions, combined both.
        generator: A CLASS in place of the trained QA Generator.
        fit_filter: Drop generated questions that their answer does not fit.
        spacy_pipeline: A spaCy pipeline to find nouns with, in place of the object lexicon.
    """

    qa: Literal["oracle", "generated", "combined"] = setting("combined", commands=("serve",))
    generator: PluginSpec | None = setting(None, built_in=(), commands=("serve",))
    fit_filter: bool = False
    spacy_pipeline: str | None = setting(None, commands=("serve",))


@dataclass(frozen=True)
class QuestionerConfig(Settings):
    """Which questions may be asked, and which of them is. The defaults are the paper's way.

    Args:
        budget: Most questions that an episode may put to the answerer.
        ask_first: Rank questions alone, so that no answer is previewed.
        track: Ask only about the sub-goal that the tracker says is current.
        repeat: Allow a question whose answer cannot have changed since it was asked.
        gap: Fewest steps from one question about the room to the next.
        wait: Steps spent on a sub-goal before confusion counts.
        keep: fell keeps a pair only if confusion fell, where the timing has that rule; or all.
        choice: Who picks among the candidates: the evaluator, or a random draw.
        top_k: A question is drawn from this many best candidates.
        plan_doubt: The Planner's doubt above which the agent asks what to do, if the answerer
            knows the goal. Doubt runs from 0 to 1, so 1 is never and below 0 is always.
    """

    budget: int | None = setting(None, least=0, commands=("chat",))
    ask_first: bool = False
    track: bool = False
    repeat: bool = True
    gap: int = setting(1, least=1, commands=("calibrate", "chat"))
    wait: int = setting(0, least=0, commands=("calibrate", "chat"))
    keep: Literal["fell", "all"] = "fell"
    choice: Literal["evaluator", "random"] = setting("evaluator", draws=lambda by: by == "random")
    top_k: int = setting(5, least=1, draws=lambda k: k > 1, commands=("serve",))
    plan_doubt: float = setting(0.1, most=1, may_be_infinite=True, commands=("chat",))
