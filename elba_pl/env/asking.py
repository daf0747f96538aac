"""Questions in a learner's own words: who answers them, and what they add to the dialogue."""

import string
from contextlib import nullcontext
from typing import Any, get_args, get_type_hints

from elba_pl.env.checks import checked_choice, checked_integer, checked_weight
from elba_pl.env.episode_env import InstancePool, Start
from elba_pl.env.text_space import UnicodeText
from elba_pl.evaluation.outside.answerer import named_answerer
from elba_pl.evaluation.outside.text_agent import inquiry_in_words
from elba_pl.oracle.answerers.config import AnswererConfig
from elba_pl.oracle.answerers.goal.parsing import MAX_CHARACTERS
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.questions import MOST_NOT_UNDERSTOOD
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.plugins import given
from elba_pl.teach.instance import Instance

BUDGET = 3  # questions an episode, by default
_MOST_QUESTIONS = 1000
_PRICED_BUDGET = 100  # a space must be finite, and so many cost more than any success earns
LONGEST_LINE = MAX_CHARACTERS  # the dialogue shows this much of a question or an answer
_LONGEST_EXCHANGE = 2 * LONGEST_LINE + len("\nDriver: \nCommander: ")


class Asking:
    """Puts questions to an answerer, and keeps the episode's dialogue.

    Args:
        answerer: `goal`, `scene`, `commander`, a class's path, your own class or object, or None.
        budget: Most questions in an episode. Default: `BUDGET`, which a price lifts.
        question_cost: Taken from the reward for each.
        price: Taken from the reward for each unit of an answer's cost.
        settings: The answerer's, as `elba eval` names them: `wrong_answers`, `questions` and so on.
    """

    def __init__(
        self,
        answerer: Any,
        budget: int | None,
        question_cost: float,
        price: float | None,
        **settings: Any,
    ) -> None:
        kinds = get_type_hints(AnswererConfig)
        if unknown := sorted(settings.keys() - (kinds.keys() - {"tamper"})):
            raise ElbaError(f"No argument is called {unknown[0]}. See docs/extending.md.")
        self.has_answerer = answerer is not None
        if budget is None:
            budget = BUDGET if price is None else _PRICED_BUDGET
        if not self.has_answerer and (settings or question_cost or budget not in (0, BUDGET)):
            raise ElbaError("Nobody answers questions here. Add answerer='goal'.")
        self.budget = checked_integer("budget", budget, 0, _MOST_QUESTIONS) * self.has_answerer
        self._cost = checked_weight("question_cost", question_cost)
        self.price = None if price is None else checked_weight("price", price)
        if self.has_answerer:
            for name, value in settings.items():
                if choices := get_args(kinds[name]):
                    settings[name] = checked_choice(name, value, choices)
                elif kinds[name] is float:
                    settings[name] = checked_weight(name, value)
            is_named = isinstance(answerer, str | dict)
            with nullcontext(answerer) if is_named else given(answerer) as path:
                self._config = AnswererConfig(path, **settings)
                self._answerer = named_answerer(self._config, seed=0)

    def dialogue_space(self, pool: InstancePool) -> UnicodeText:
        """Return the space of the recorded dialogues, and of all that asking can add to them."""
        dialogues = list(map(_transcript, pool.instances.values()))
        letters = set(string.printable if self.has_answerer else "").union(*dialogues)
        exchanges = self.budget and self.budget + MOST_NOT_UNDERSTOOD
        longest = max(map(len, dialogues)) + exchanges * _LONGEST_EXCHANGE
        return UnicodeText(longest, "".join(sorted(letters)))

    def begin(self, start: Start) -> None:
        """Start from the instance's recorded dialogue, with the whole budget."""
        self.dialogue, self.left, self._seed = _transcript(start.instance), self.budget, start.seed

    def ask(self, episode: Episode, text: str) -> tuple[str, float]:
        """Put a question that the budget allows. Return any answer's text, and the reward."""
        config, answerer = self._config, self._answerer
        if makes_mistakes(config):
            answerer = named_answerer(config, self._seed)
        inquiry = inquiry_in_words(text, self.dialogue.splitlines())
        before = paid(episode, self._cost, self.price)
        (answer,) = episode.answer(inquiry, answerer)
        said = answer.text[:LONGEST_LINE] if answer else ""
        log = episode.questions
        self.left = 0 if log.limit_reached else self.budget - log.consulted
        self.dialogue += f"\nDriver: {text[:LONGEST_LINE]}"
        self.dialogue += f"\nCommander: {said}" if said else ""
        return said, before - paid(episode, self._cost, self.price)


def paid(episode: Episode, question_cost: float, price: float | None) -> float:
    """Return all that an episode's questions have taken from its reward so far."""
    return question_cost * episode.questions.consulted + (price or 0.0) * episode.questions.cost


def makes_mistakes(config: AnswererConfig) -> bool:
    """Return whether the answerer needs each episode's seed. Else it answers as in `elba eval`."""
    return bool(config.wrong_answers or config.unknown_answers)


def _transcript(instance: Instance) -> str:
    return "\n".join(f"{speaker}: {text}" for speaker, text in instance.dialog_history)
