"""The settings of what is asked."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import Settings, setting

Choice = Literal["evaluator", "gain", "likeliest", "script", "random"]


@dataclass(frozen=True)
class ProposerConfig(Settings):
    """Which candidate questions are made.

    Args:
        qa: oracle asks the templates, generated the QA Generator's questions, combined both.
            Under --follow goals the Generator words the chosen open question, and combined keeps
            the template wherever the Generator asks something else.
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
        choice: Who picks among the candidates: the evaluator, or a random draw. Under --follow
            goals also gain (the expected gain in success, computed from the belief), likeliest
            (the likeliest object or condition first) or script (always "What next?").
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
    choice: Choice = setting("evaluator", draws=lambda by: by == "random", commands=("chat",))
    top_k: int = setting(5, least=1, draws=lambda k: k > 1, commands=("serve",))
    plan_doubt: float = setting(0.1, most=1, may_be_infinite=True, commands=("chat",))


@dataclass(frozen=True)
class GoalAskingConfig(Settings):
    """How the agent that follows goals asks about them.

    Args:
        goal_entropy: Entropy of the belief over goals, in nats, above which the agent is confused.
        goal_gradient: The same for the norm of the belief's gradient, under --ask gradient.
        answer_error: The share of answers that the agent takes to be wrong.
        word_cost: The chance of success that one word of an answer must be worth.
        sure: While it may still ask, the agent acts only on what it was told, and on conditions
            at least this likely. At 0 it acts on its whole guess.
    """

    goal_entropy: float = setting(
        0.1, may_be_infinite=True, timings=("entropy",), commands=("chat",)
    )
    goal_gradient: float = setting(
        0.05, may_be_infinite=True, timings=("gradient",), commands=("chat",)
    )
    answer_error: float = setting(0.05, above=0, below=0.5, commands=("chat",))
    word_cost: float = setting(0.002, least=0, commands=("chat",))
    sure: float = setting(0.0, least=0, most=1)
