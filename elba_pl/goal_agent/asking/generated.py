"""The QA Generator's wording of an open question, from the answer that the agent expects."""

import re
from dataclasses import dataclass

from elba_pl.contracts.questioner import QuestionGenerator
from elba_pl.contracts.questions import Question
from elba_pl.goal_agent.asking.conditions import conditions_in, is_about
from elba_pl.goal_agent.asking.options import Option
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.goal_agent.planning.outline import outline
from elba_pl.language.plans import mentions, subgoal_texts
from elba_pl.language.questions import LOCATION
from elba_pl.teach.lexicon import words

_WHERE_IT_IS = re.compile(r"\bwhere(?:'?s| is| are)\b|\bwhere\b.*\bfind\b", re.IGNORECASE)


@dataclass(frozen=True)
class GeneratedWording:
    """Words the chosen question as Eq. 10 does. Closed questions keep their templates.

    Args:
        generator: Trained on the Drivers' questions, which are seldom closed.
        keeps_meaning: Whether to use the template where the Generator asks something else.
    """

    generator: QuestionGenerator
    keeps_meaning: bool

    def question(self, option: Option, posterior: Posterior) -> Question:
        """Return a question in the Generator's words, or else in the template's."""
        template, answer = option.question(), _expected_answer(option, posterior)
        if answer is None:
            return template
        (text,) = self.generator.generate([(posterior.briefing, answer)])
        is_same = mentions(text) == ((option.object,) if option.object else ())
        is_same &= bool(_WHERE_IT_IS.search(text)) == (option.kind is LOCATION)
        is_used = text.strip() and (is_same or not self.keeps_meaning)
        return Question(template.kind, text, template.object) if is_used else template


def _expected_answer(option: Option, posterior: Posterior) -> str | None:
    """Return the last sub-goal of the likeliest condition that the question is about."""
    if option.kind.is_closed:
        return None
    if option.kind is LOCATION:
        return f"find {words(option.object or '')}"
    wanted = (each for goal in posterior.belief.goals for each in conditions_in(goal))
    first = next((c for c in wanted if not option.object or is_about(c, option.object)), None)
    subgoals = subgoal_texts(outline([first.target()], None), None) if first else ()
    return subgoals[-1] if subgoals else None
