"""EDH and TfD episodes in the twin, as a Gymnasium environment under TEACh's protocol."""

from pathlib import Path
from typing import Any

import gymnasium
import msgspec
import numpy as np
from gymnasium import spaces

from elba_pl.contracts.agent import Move
from elba_pl.contracts.timeline import Frames
from elba_pl.oracle.experts.expert import Expert
from elba_pl.oracle.experts.expert_agent import expert_for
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


class TwinEnv(gymnasium.Env[Fields, Fields]):
    """The reward is 1 if the goal holds when the episode ends, and else 0."""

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
        """With `expert`, each `info` has the expert's next action, which is ground truth."""
        self._corpus = open_corpus(DataConfig(None if data is None else Path(data)))
        self._split, self._rules, self._labels = split, Rules(frame_size), expert
        found = self._corpus.instances(split, benchmark).instances
        self._instances = {instance.instance_id: instance for instance in found}
        self._running: tuple[Instance, Episode, Twin, Expert] | None = None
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
        if (name := (options or {}).get("instance_id", drawn)) not in self._instances:
            raise ElbaError(f"{self._split} has no instance {name!r}. Choose from instance_ids.")
        instance = self._instances[name]
        game, twin = self._corpus.twin(self._split, instance.game_id)
        episode = Episode(instance, game, Driver(twin), self._rules)
        self._running = instance, episode, twin, expert_for(instance, twin)
        past = {"past_actions": episode.briefing.actions, "past_frames": episode.briefing.frames}
        return self._observe(), self._info() | past

    def step(self, action: Fields) -> tuple[Fields, float, bool, bool, Fields]:
        """An interaction aims at the class `object`, or at `point` if that is 0 or absent."""
        if self._running is None or self._running[1].ending:
            raise gymnasium.error.ResetNeeded("No episode is running. Call reset().")
        episode, kind = self._running[1], ACTIONS[action["action"]]
        if action.get("object"):
            episode.take(Move(kind, OBJECT_CLASSES[action["object"]]))
        elif "point" in action:
            x, y = map(float, action["point"])
            episode.take(Move(kind, point=(x, y)))
        else:
            episode.take(Move(kind))
        if not (ending := episode.ending):
            return self._observe(), 0.0, False, False, self._info()
        record = episode.record([])
        info = {"instance_id": record.instance_id, "record": msgspec.to_builtins(record)}
        return self._observe(), float(record.success), ending == "stop", ending != "stop", info

    def render(self) -> Frames | None:
        return self._running[2].render(448).frame if self._running and self.render_mode else None

    def _observe(self) -> Fields:
        assert self._running
        instance, episode, _, _ = self._running
        return {"frame": episode.observe().frame, "dialogue": _transcript(instance)}

    def _info(self) -> Fields:
        assert self._running
        instance, _, twin, expert = self._running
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


def _transcript(instance: Instance) -> str:
    return "\n".join(f"{speaker}: {text}" for speaker, text in instance.dialog_history)
