"""The answerers' settings."""

from dataclasses import dataclass
from typing import Literal

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import PluginSpec
from elba_pl.storage.settings import SHARE, Need, Settings, setting

Colours = Literal["paper", "steady"]
Tampering = Literal["blank", "foreign", "reworded"]
Wording = Literal["usual", "held-out"]
_NAMES_COLOURS = Need(
    lambda c: c.answerer in ("scene", "commander", "goal"), "--answerer scene, commander or goal"
)


@dataclass(frozen=True)
class AnswererConfig(Settings):
    """Who answers, and how.

    Args:
        answerer: scene (the paper's oracle), goal (who knows the goal too), commander (who reads
            out the human's recorded steps), llm (a language model that sees what goal sees), or a
            CLASS.
        colours: paper names colours by Appendix D's ranges; steady is less swayed by shade.
        tamper: A control: answers are blank, foreign (another episode's), or reworded in ways
            that training never saw.
        questions: What the goal answerer takes. closed is only yes or no, choices and how many.
        wording: The goal answerer's bank of phrases. Nothing is ever trained on held-out.
        wrong_answers: The share of the goal answerer's answers that are wrong.
        unknown_answers: The share of questions to which it says that it does not know.
    """

    answerer: PluginSpec = setting("scene", built_in=("scene", "commander", "goal", "llm"))
    colours: Colours = setting("paper", needs=(_NAMES_COLOURS,))
    tamper: Tampering | None = None
    questions: Literal["open", "closed"] = "open"
    wording: Wording = "usual"
    wrong_answers: float = setting(0.0, **SHARE)
    unknown_answers: float = setting(0.0, **SHARE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wrong_answers + self.unknown_answers > 1:
            raise ElbaError("--wrong-answers and --unknown-answers add up to over 1. Lower one.")
        for name in ("questions", "wording", "wrong_answers", "unknown_answers"):
            if self.answerer != "goal" and getattr(self, name) != getattr(AnswererConfig, name):
                flag = name.replace("_", "-")
                raise ElbaError(f"Only the goal answerer reads --{flag}. Add --answerer goal.")
