"""EDH and TfD episodes in the twin, as a Gymnasium environment under TEACh's protocol."""

from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import msgspec
import numpy as np
from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.experts.expert import Expert
from elba_pl.oracle.experts.expert_agent import expert_for
from elba_pl.rollout.batch import EpisodeBatch
from elba_pl.rollout.episode import Episode
from elba_pl.rollout.rules import Rules
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTIONS
from elba_pl.teach.instance import Benchmark, Instance
from elba_pl.teach.lexicon import OBJECT_CLASSES

Fields = dict[str, Any]

_SLOT = 0


class _Truth(NamedTuple):
    """What the environment knows of the episode, and the agent does not."""

    instance: Instance
    twin: Twin
    expert: Expert


class TwinEnv(gymnasium.Env[Fields, Fields]):
    """One episode at a time. The reward is 1 if the goal holds when it ends, and else 0.

    Args:
        data: The dataset folder. Default: the synthetic sample.
        split: The split whose instances are played.
        benchmark: `edh`, `tfd` or `live`.
        frame_size: An observation's `frame` is (frame_size, frame_size, 3).
        expert: Put the expert's next action, which is ground truth, in each `info`.
        render_mode: `rgb_array`, for `render` to return a larger frame.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        data: str | Path | None = None,
        split: str = "train",
        benchmark: Benchmark = "edh",
        frame_size: int = 64,
        expert: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._corpus = open_corpus(DataConfig(None if data is None else Path(data)))
        self._split, self._rules, self._labels = split, Rules(frame_size), expert
        found = self._corpus.instances(split, benchmark).instances
        self._instances = {instance.instance_id: instance for instance in found}
        self._batch: EpisodeBatch[Episode] = EpisodeBatch()
        self._truth: _Truth | None = None
        self.instance_ids = tuple(self._instances)
        self.render_mode = render_mode
        dialogues = list(map(_transcript, found))
        letters = "".join(sorted({letter for text in dialogues for letter in text}))
        self.observation_space = spaces.Dict(
            frame=spaces.Box(0, 255, (frame_size, frame_size, 3), np.uint8),
            dialogue=spaces.Text(max(map(len, dialogues)), min_length=0, charset=letters),
        )
        self.action_space = spaces.Dict(
            action=spaces.Discrete(len(ACTIONS)),
            object=spaces.Discrete(len(OBJECT_CLASSES)),
            point=spaces.Box(0, 1, (2,), np.float32),
        )

    def reset(
        self, *, seed: int | None = None, options: Fields | None = None
    ) -> tuple[Fields, Fields]:
        """Start `options["instance_id"]`, or an instance drawn at random."""
        super().reset(seed=seed)
        drawn = self.instance_ids[self.np_random.integers(len(self.instance_ids))]
        name = (options or {}).get("instance_id", drawn)
        if name not in self._instances:
            raise ElbaError(f"{self._split} has no instance {name!r}. Choose from instance_ids.")
        instance = self._instances[name]
        game, twin = self._corpus.twin(self._split, instance.game_id)
        episode = Episode(instance, game, Driver(twin), self._rules)
        briefing = self._batch.reset({_SLOT: episode})[_SLOT]
        self._truth = _Truth(instance, twin, expert_for(instance, twin))
        past = {"past_actions": briefing.actions, "past_frames": briefing.frames}
        return self._observe(), self._info() | past

    def step(self, action: Fields) -> tuple[Fields, float, bool, bool, Fields]:
        """Take an action, and return what Gymnasium expects. The last `info` has the record."""
        episode = self._batch.episodes.get(_SLOT)
        if episode is None or episode.ending:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset().")
        if not self._batch.step({_SLOT: _move_of(action)}):
            return self._observe(), 0.0, False, False, self._info()
        record = episode.record([])
        has_stopped = record.ended_by == "stop"
        info = {"instance_id": record.instance_id, "record": msgspec.to_builtins(record)}
        return self._observe(), float(record.success), has_stopped, not has_stopped, info

    def render(self) -> Frames | None:
        return self._truth.twin.render(448).frame if self._truth and self.render_mode else None

    def _observe(self) -> Fields:
        assert self._truth
        frame = self._batch.observe()[_SLOT].frame
        return {"frame": frame, "dialogue": _transcript(self._truth.instance)}

    def _info(self) -> Fields:
        assert self._truth
        instance, twin, expert = self._truth
        info: Fields = {"instance_id": instance.instance_id}
        if self._labels:
            move = expert.next_move(twin)
            point = np.array(move.point or (0, 0), np.float32)
            info["expert_action"] = {
                "action": ACTIONS.index(move.action),
                "object": 0,
                "point": point,
            }
        return info


def _move_of(action: Fields) -> Move:
    """An interaction aims at the class `object`, or at `point` if that is 0 or absent."""
    name = ACTIONS[action["action"]]
    if action.get("object"):
        return Move(name, OBJECT_CLASSES[action["object"]])
    if "point" in action:
        x, y = map(float, action["point"])
        return Move(name, point=(x, y))
    return Move(name)


def _transcript(instance: Instance) -> str:
    return "\n".join(f"{speaker}: {text}" for speaker, text in instance.dialog_history)
