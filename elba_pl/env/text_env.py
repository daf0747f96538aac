"""`ELBA/Text-v0`: commands and questions in words. A command is a skill, of many TEACh steps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.env.asking import BUDGET, LONGEST_LINE, asking_of, dialogue_space
from elba_pl.env.checks import checked_integer, checked_text
from elba_pl.env.instances import InstancePool, transcript_of
from elba_pl.env.single import SingleEnv
from elba_pl.env.slots import Fields, Slots, Transition, last_transition
from elba_pl.env.text_space import UnicodeText
from elba_pl.env.vector import NativeVectorEnv
from elba_pl.goal_agent.text.driver import TextDriver
from elba_pl.oracle.perception import true_percept
from elba_pl.rollout.rules import Rules
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import Instance

_LONGEST_LOOK = 32_768  # characters; several times what the fullest room takes
_LONGEST_FEEDBACK = 2 * LONGEST_LINE  # it may quote a part of the command
_MOST_TURNS = 1_000_000


@dataclass
class _Play:
    driver: TextDriver
    dialogue: str
    turns: int = 0


class TextSlots(Slots[str]):
    """An action is a command, or a question if it ends with `?` or begins with `ask `.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        instance_ids: Play only these.
        max_turns: After this many commands and questions, the episode is stopped and truncated.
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
        self._asking = asking_of(answerer, budget, question_cost, answering)
        rules = Rules(frame_size=0, perceive=true_percept, sees_frames=False)
        super().__init__(InstancePool(data, split, benchmark, instance_ids), rules, progress_reward)
        self._plays: dict[int, _Play] = {}
        self.action_space = UnicodeText(LONGEST_LINE)
        self.observation_space = spaces.Dict(
            dialogue=dialogue_space(self.pool, self._asking),
            look=UnicodeText(_LONGEST_LOOK),
            feedback=UnicodeText(_LONGEST_FEEDBACK),
            questions_left=spaces.Discrete(self._asking.budget + 1 if self._asking else 1),
        )

    def start(self, instances: Mapping[int, Instance]) -> dict[int, tuple[Any, Fields]]:
        for slot, briefing in self._open(instances).items():
            self._plays[slot] = play = _Play(TextDriver(briefing), transcript_of(instances[slot]))
            play.driver.observe(self._batch.episodes[slot].observe())
            if self._asking:
                self._asking.begin(slot, play.dialogue)
        return {slot: self._observe(slot, feedback="") for slot in instances}

    def read_action(self, action: Any) -> str:
        return checked_text("The action", action).strip()

    def step(self, actions: Mapping[int, str]) -> dict[int, Transition]:
        return {slot: self._turn(slot, text) for slot, text in actions.items()}

    def _turn(self, slot: int, text: str) -> Transition:
        play, episode = self._plays[slot], self._batch.episodes[slot]
        play.turns += 1
        if text.lower().startswith("ask "):
            feedback, reward, failure = self._ask(slot, text[len("ask ") :].strip())
        elif text.endswith("?"):
            feedback, reward, failure = self._ask(slot, text)
        else:
            feedback, reward, failure = self._command(slot, text)
        is_cut_off = play.turns >= self._max_turns and not episode.ending
        if is_cut_off:
            self._batch.step({slot: Move(Action.STOP)})
        observation, info = self._observe(slot, feedback)
        if not episode.ending:
            return Transition(observation, reward, False, False, info | {"failure": failure})
        last = last_transition(observation, reward, episode.record([]))
        return last._replace(terminated=False, truncated=True) if is_cut_off else last

    def _ask(self, slot: int, text: str) -> tuple[str, float, str | None]:
        """Return the feedback, the reward, and why no answer came."""
        if not (self._asking and self._asking.left[slot]):
            return "No questions are left.", 0.0, "no_questions_left"
        answer = self._asking.ask(self._batch, slot, text)
        return answer or "No answer came.", -self._asking.cost, None if answer else "no_answer"

    def _command(self, slot: int, text: str) -> tuple[str, float, str | None]:
        """Return the feedback, the reward, and why the command failed."""
        driver, episode = self._plays[slot].driver, self._batch.episodes[slot]
        driver.start(text)
        while not episode.ending and (move := driver.move()):
            self._batch.step({slot: move})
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
            "dialogue": asking.dialogues[slot] if asking else play.dialogue,
            "look": look.description[:_LONGEST_LOOK],
            "feedback": feedback[:_LONGEST_FEEDBACK],
            "questions_left": asking.left[slot] if asking else 0,
        }
        return observation, {"instance_id": self._instance_id(slot), "commands": look.commands}


class TextEnv(SingleEnv):
    """`ELBA/Text-v0`, one episode at a time. `TextSlots` describes the arguments."""

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(TextSlots(**options), render_mode)


class TextVectorEnv(NativeVectorEnv):
    """`ELBA/Text-v0`, many episodes at once."""

    def __init__(self, num_envs: int, render_mode: str | None = None, **options: Any) -> None:
        super().__init__(TextSlots(**options), num_envs, render_mode)
