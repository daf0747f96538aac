"""`ELBA/Twin-v0`: episodes in the twin under TEACh's protocol, an action at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.contracts.timeline import Frames
from elba_pl.env import twin_actions
from elba_pl.env.asking import BUDGET, Asking
from elba_pl.env.checks import checked_flag, checked_integer
from elba_pl.env.instances import InstancePool, Start
from elba_pl.env.past_frames import PastFrames
from elba_pl.env.single import SingleEnv
from elba_pl.env.slots import Fields, Slots, Transition, last_transition
from elba_pl.env.twin_views import image_spaces, images_of
from elba_pl.env.vector import NativeVectorEnv
from elba_pl.oracle.experts.expert import Expert
from elba_pl.oracle.experts.expert_agent import expert_for
from elba_pl.oracle.perception import true_percept
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.actions import INTERACTIONS, TEXT
from elba_pl.teach.instance import Instance
from elba_pl.teach.pose import Pose

_LARGEST_FRAME = 4096
_KEPT_PIXELS = 256 * 64 * 64  # of each episode's views; 3 MB of frames


@dataclass
class _Play:
    """One slot's episode, beyond what the `Episode` holds."""

    expert: Expert | None
    views: dict[Pose, Fields] = field(default_factory=dict)  # since the last interaction


class TwinSlots(Slots[Move | str]):
    """The reward is 1 if the goal holds when the episode ends, unless arguments add to it.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        frame_size: An observation's `frame` is (frame_size, frame_size, 3).
        expert: Put the expert's next action, which is ground truth, in each `info`.
        instance_ids: Play only these.
        masks: Observe each pixel's class, and its instance. They are ground truth.
        depth: Observe each pixel's depth in metres. It is ground truth.
        progress_reward: Paid out in shares as the goal's conditions are met, and taken back if
            they are undone.
        answerer: With one, the action `ASK` puts a question. Beyond the budget it fails.
        budget: Most questions in an episode.
        question_cost: Taken from the reward for each.
        answering: The answerer's settings.
    """

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: str = "edh",
        frame_size: int = 64,
        expert: bool = False,
        *,
        instance_ids: Iterable[str] | None = None,
        masks: bool = False,
        depth: bool = False,
        progress_reward: float = 0.0,
        answerer: Any = None,
        budget: int = BUDGET,
        question_cost: float = 0.0,
        **answering: Any,
    ) -> None:
        size = checked_integer("frame_size", frame_size, 1, _LARGEST_FRAME)
        self._asking = Asking(answerer, budget, question_cost, **answering)
        self._can_ask, self._has_expert = self._asking.has_answerer, checked_flag("expert", expert)
        self._masks, self._depth = checked_flag("masks", masks), checked_flag("depth", depth)
        perceive = partial(true_percept, size=size) if masks or depth else None
        rules = Rules(size, sees_history=False, perceive=perceive)
        super().__init__(InstancePool(data, split, benchmark, instance_ids), rules, progress_reward)
        self._plays: dict[int, _Play] = {}
        parts: Fields = image_spaces(size, masks, depth)
        parts["dialogue"] = self._asking.dialogue_space(self.pool)
        if self._can_ask:
            parts["questions_left"] = spaces.Discrete(self._asking.budget + 1)
        self.observation_space = spaces.Dict(**parts)
        self.action_space = twin_actions.action_space(self._can_ask)

    def start(self, starts: Mapping[int, Start]) -> dict[int, tuple[Any, Fields]]:
        self._asking.begin(starts)
        first = {}
        for slot, briefing in self._open(starts).items():
            instance = starts[slot].instance
            expert = expert_for(instance, self._twins[slot]) if self._has_expert else None
            self._plays[slot] = _Play(expert)
            frames = PastFrames(partial(self._past_frames, instance))
            past = {"past_actions": briefing.actions, "past_frames": frames}
            first[slot] = self._observe(slot), self._info(slot) | past
        return first

    def read_action(self, action: Any) -> Move | str:
        return twin_actions.read_action(action, self._can_ask)

    def step(self, slot: int, action: Move | str) -> Transition:
        episode, reward = self._episodes[slot], 0.0
        if isinstance(action, Move):
            episode.take(twin_actions.aimed(action, self._twins[slot]))
            if action.action in INTERACTIONS:
                self._plays[slot].views.clear()
                reward += self._reward_for_progress(slot)
        elif self._asking.left[slot]:
            self._asking.ask(slot, episode, action)
            reward -= self._asking.cost
        else:  # TEACh fails this action, so that an episode of nothing but questions ends
            episode.take(Move(TEXT))
        observation = self._observe(slot)
        if episode.ending:
            return last_transition(observation, reward, episode.record([]))
        return Transition(observation, reward, False, False, self._info(slot))

    def _observe(self, slot: int) -> Fields:
        play, pose = self._plays[slot], self._twins[slot].pose
        if (images := play.views.get(pose)) is None:
            if len(play.views) * self._rules.frame_size**2 >= _KEPT_PIXELS:
                del play.views[next(iter(play.views))]
            view = self._episodes[slot].observe()
            images = play.views[pose] = images_of(view, self._masks, self._depth)
        observation = {name: image.copy() for name, image in images.items()}
        observation["dialogue"] = self._asking.dialogues[slot]
        return observation | ({"questions_left": self._asking.left[slot]} if self._can_ask else {})

    def _info(self, slot: int) -> Fields:
        info: Fields = {"instance_id": self._episodes[slot].briefing.episode_id}
        if expert := self._plays[slot].expert:
            move = expert.next_move(self._twins[slot])
            info["expert_action"] = twin_actions.action_of(move, self._can_ask)
        return info

    def _past_frames(self, instance: Instance) -> Frames:
        rules = Rules(self._rules.frame_size)
        (episode,) = open_episodes(self.pool.corpus, self.pool.split, [instance], rules)
        return episode.briefing.frames


class TwinEnv(SingleEnv):
    """`ELBA/Twin-v0`, one episode at a time. `TwinSlots` describes the arguments."""

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: str = "edh",
        frame_size: int = 64,
        expert: bool = False,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        slots = TwinSlots(data, split, benchmark, frame_size, expert, **options)
        super().__init__(slots, render_mode)


TwinVectorEnv = partial(NativeVectorEnv, TwinSlots)
