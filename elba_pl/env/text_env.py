"""`ELBA/Text-v0`: commands and questions in words. A command is a skill, of many TEACh steps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.env.asking import BUDGET, LONGEST_LINE, Asking
from elba_pl.env.checks import checked_integer, checked_text
from elba_pl.env.gymnasium_api import NativeVectorEnv, SingleEnv
from elba_pl.env.slots import Fields, InstancePool, Slots, Start, Transition, last_transition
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


@dataclass
class _Play:
    driver: TextDriver
    history: str
    turns: int = 0


class TextSlots(Slots[str]):
    """An action is a command, or a question if it ends with `?` or begins with `ask `.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        instance_ids: Play only these.
        max_turns: After this many commands and questions, the episode is truncated.
        progress_reward: Paid out in shares as the goal's conditions are met.
        answerer: Who answers questions, or None for nobody.
        budget: Most questions in an episode.
        question_cost: Taken from the reward for each.
        answering: The answerer's settings.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: str = "edh",
        *,
        instance_ids: Iterable[str] | None = None,
        max_turns: int = 100,
        progress_reward: float = 0.0,
        answerer: Any = "goal",
        budget: int = BUDGET,
        question_cost: float = 0.0,
        **answering: Any,
    ) -> None:
        self._max_turns = checked_integer("max_turns", max_turns, 1, _MOST_TURNS)
        self._asking = Asking(answerer, budget, question_cost, **answering)
        rules = Rules(frame_size=0, perceive=true_percept, sees_frames=False)
        super().__init__(InstancePool(data, split, benchmark, instance_ids), rules, progress_reward)
        self._plays: dict[int, _Play] = {}
        self.action_space = UnicodeText(LONGEST_LINE)
        self.observation_space = spaces.Dict(
            dialogue=self._asking.dialogue_space(self.pool),
            look=UnicodeText(_LONGEST_LOOK),
            feedback=UnicodeText(_LONGEST_FEEDBACK),
            questions_left=spaces.Discrete(self._asking.budget + 1),
        )

    def start(self, starts: Mapping[int, Start]) -> dict[int, tuple[Any, Fields]]:
        self._asking.begin(starts)
        for slot, briefing in self._open(starts).items():
            self._plays[slot] = play = _Play(TextDriver(briefing), history_text(briefing))
            play.driver.observe(self._episodes[slot].observe())
        return {slot: self._observe(slot, feedback="") for slot in starts}

    def read_action(self, action: Any) -> str:
        return checked_text("The action", action).strip()

    def step(self, slot: int, action: str) -> Transition:
        play, episode = self._plays[slot], self._episodes[slot]
        play.turns += 1
        if question := question_in(action):
            feedback, reward, failure = self._ask(slot, question)
        else:
            feedback, reward, failure = self._command(slot, action)
        observation, info = self._observe(slot, feedback)
        if episode.ending:
            return last_transition(observation, reward, episode.record([]))
        if play.turns < self._max_turns:
            return Transition(observation, reward, False, False, info | {"failure": failure})
        episode.take(Move(Action.STOP))
        record = episode.record([])
        record.mark_out_of_turns()
        return last_transition(observation, reward, record)

    def _ask(self, slot: int, text: str) -> tuple[str, float, str | None]:
        """Return the feedback, the reward, and why no answer came."""
        if not self._asking.left[slot]:
            return "No questions are left.", 0.0, "no_questions_left"
        answer = self._asking.ask(slot, self._episodes[slot], text)
        return answer or "No answer came.", -self._asking.cost, None if answer else "no_answer"

    def _command(self, slot: int, text: str) -> tuple[str, float, str | None]:
        """Return the feedback, the reward, and why the command failed."""
        driver, episode = self._plays[slot].driver, self._episodes[slot]
        driver.start(text)
        while not episode.ending and (move := driver.move()):
            episode.take(move)
            if move.action != Action.STOP:
                driver.observe(episode.observe())
        reward, result = self._reward_for_progress(slot), driver.result
        if result is None:
            return "The episode reached its limit of steps or of failed actions.", reward, None
        return result.text, reward, result.reason

    def _observe(self, slot: int, feedback: str) -> tuple[Fields, Fields]:
        play, asking = self._plays[slot], self._asking
        look = play.driver.look()
        observation = {
            "dialogue": asking.dialogues[slot],
            "look": look.description[:_LONGEST_LOOK],
            "feedback": feedback[:_LONGEST_FEEDBACK],
            "questions_left": asking.left[slot],
        }
        name = self._episodes[slot].briefing.episode_id
        info = {"instance_id": name, "commands": look.commands, "history": play.history}
        return observation, info


class TextEnv(SingleEnv):
    """`ELBA/Text-v0`, one episode at a time. `TextSlots` describes the arguments."""

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(TextSlots(**options), render_mode)


TextVectorEnv = partial(NativeVectorEnv, TextSlots)
