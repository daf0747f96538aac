"""`ELBA/Text-v0`: commands and questions in words. A command is a skill, of many TEACh steps."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.env.asking import LONGEST_LINE, Asking
from elba_pl.env.checks import checked_integer, checked_sim, checked_text
from elba_pl.env.episode_env import EpisodeEnv, Fields, InstancePool, Start, Transition
from elba_pl.env.text_space import UnicodeText
from elba_pl.goal_agent.text.commands import question_in
from elba_pl.goal_agent.text.driver import TextDriver
from elba_pl.goal_agent.text.look import history_text
from elba_pl.oracle.pointer import true_percept
from elba_pl.rollout.rules import Rules
from elba_pl.teach.actions import Action

_LONGEST_LOOK = 32_768  # characters; several times what the fullest room takes
_LONGEST_FEEDBACK = 2 * LONGEST_LINE  # it may quote a part of the command
_MOST_TURNS = 1_000_000


class TextEnv(EpisodeEnv):
    """An action is a command, or a question if it ends with `?` or begins with `ask `.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        render_mode: `rgb_array`, for `render` to return a large frame.
        instance_ids: Play only these.
        sim: `twin`, or `rough` for the twin with Unity's refusals and flaws.
        max_turns: After this many commands and questions, the episode is truncated.
        progress_reward: Paid out in shares as the goal's conditions are met.
        answerer: Who answers questions, or None for nobody.
        budget: Most questions in an episode. Default: 3, which a price lifts.
        question_cost: Taken from the reward for each.
        price: Taken from the reward for each unit of an answer's cost.
        answering: The answerer's settings.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: str = "edh",
        *,
        render_mode: str | None = None,
        instance_ids: Iterable[str] | None = None,
        sim: str = "twin",
        max_turns: int = 100,
        progress_reward: float = 0.0,
        answerer: Any = "goal",
        budget: int | None = None,
        question_cost: float = 0.0,
        price: float | None = None,
        **answering: Any,
    ) -> None:
        self._max_turns = checked_integer("max_turns", max_turns, 1, _MOST_TURNS)
        self._asking = Asking(answerer, budget, question_cost, price, **answering)
        rough, price = checked_sim(sim) == "rough", self._asking.price
        rules = Rules(0, perceive=true_percept, sees_frames=False, is_rough=rough, price=price)
        pool = InstancePool(data, split, benchmark, instance_ids)
        super().__init__(pool, rules, render_mode, progress_reward)
        self.action_space = UnicodeText(LONGEST_LINE)
        self.observation_space = spaces.Dict(
            dialogue=self._asking.dialogue_space(pool),
            look=UnicodeText(_LONGEST_LOOK),
            feedback=UnicodeText(_LONGEST_FEEDBACK),
            questions_left=spaces.Discrete(self._asking.budget + 1),
        )

    def _begin(self, start: Start) -> tuple[Any, Fields]:
        briefing = self._episode.briefing
        self._asking.begin(start)
        self._driver, self._history, self._turns = TextDriver(briefing), history_text(briefing), 0
        self._driver.observe(self._episode.observe())
        return self._observe(feedback="")

    def _act(self, action: Any) -> Transition:
        text, episode = checked_text("The action", action).strip(), self._episode
        self._turns += 1
        if question := question_in(text):
            feedback, reward, failure = self._ask(question)
        else:
            feedback, reward, failure = self._command(text)
        observation, info = self._observe(feedback)
        if episode.ending:
            return self._ended(observation, reward, episode.record([]))
        if self._turns < self._max_turns:
            return observation, reward, False, False, info | {"failure": failure}
        episode.take(Move(Action.STOP))
        record = episode.record([])
        record.mark_out_of_turns()
        return self._ended(observation, reward, record)

    def _ask(self, text: str) -> tuple[str, float, str | None]:
        """Return the feedback, the reward, and why no answer came."""
        if not self._asking.left:
            return "No questions are left.", 0.0, "no_questions_left"
        answer, reward = self._asking.ask(self._episode, text)
        return answer or "No answer came.", reward, None if answer else "no_answer"

    def _command(self, text: str) -> tuple[str, float, str | None]:
        """Return the feedback, the reward, and why the command failed."""
        driver, episode = self._driver, self._episode
        driver.start(text)
        while not episode.ending and (move := driver.move()):
            episode.take(move)
            if move.action != Action.STOP:
                driver.observe(episode.observe())
        reward, result = self._reward_for_progress(), driver.result
        if result is None:
            return "The episode reached its limit of steps or of failed actions.", reward, None
        return result.text, reward, result.reason

    def _observe(self, feedback: str) -> tuple[Fields, Fields]:
        look = self._driver.look()
        observation = {
            "dialogue": self._asking.dialogue,
            "look": look.description[:_LONGEST_LOOK],
            "feedback": feedback[:_LONGEST_FEEDBACK],
            "questions_left": self._asking.left,
        }
        name = self._episode.briefing.episode_id
        info = {"instance_id": name, "commands": look.commands, "history": self._history}
        return observation, info
