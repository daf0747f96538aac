"""E.T. with its cache, and the listening E.T., against TEACh's E.T., which recomputes each step.

The paper's E.T. is timed without its frozen ResNet. The listening one is as wide and as deep, and
is timed with its own frame encoder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from elba_pl.apps.bench.measuring import Finding, Report, one_thread, seconds
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.paper_agent.actioner.et.inference import ETActioner, RecomputingActioner
from elba_pl.paper_agent.actioner.et.network import EpisodicTransformer
from elba_pl.paper_agent.actioner.et.vocabulary import Vocabulary, collect_words
from elba_pl.paper_agent.actioner.listening.network import (
    Cues,
    ListeningActioner,
    ListeningTransformer,
)
from elba_pl.paper_agent.config import PaperTrainConfig
from elba_pl.paper_agent.module_configs import ListeningConfig
from elba_pl.settings.base import Preset
from elba_pl.settings.presets import configure
from elba_pl.teach.actions import Action

_PAIR = ("Where is the mug?", "The mug is to your left in the sink.")
_TIMED_STEPS, _KEPT_ONE_IN = 7, 4


@dataclass(frozen=True)
class Load:
    preset: Preset = "paper"
    words: int = 150
    history: int = 200
    batch: int = 32
    trials: int = 44  # in an episode that runs from no history to `history` steps


TINY = Load("tiny", words=10, history=6, batch=2, trials=3)


class _Features(nn.Identity):
    """The frames that it is given have the shape of ResNet-50's compressed features."""

    shape = (512, 7)


class _Player:
    def __init__(self, actioner: Any, load: Load, episodes: int, history: int) -> None:
        self._listens = isinstance(actioner, ListeningActioner)
        channels, side = (3, actioner.config.frame_size) if self._listens else _Features.shape
        shape = (load.history + 1, side, side, channels)
        self._frames = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        said = (Utterance("Commander", "mug " * (load.words - 1), 0),)
        past = Briefing("bench", said, (Action.FORWARD,) * history, self._frames[:history])
        self._actioner, self._step = actioner, history
        self._states = self._advance(actioner.start([past] * episodes), None)

    def step(self) -> torch.Tensor:
        self._states = self._advance(self._states, Action.FORWARD)
        return self._logits(self._states)

    def ask(self, keep: bool) -> None:
        trials = self._actioner.try_utterances(self._states, [_PAIR] * len(self._states))
        self._logits(trials)
        self._states = trials if keep else self._states

    def _advance(self, states: Sequence[Any], action: str | None) -> list[Any]:
        frame, self._step = self._frames[self._step % len(self._frames)], self._step + 1
        last = Cues(last_action=int(bool(action))) if self._listens else action
        return list(self._actioner.advance(states, [last] * len(states), [frame] * len(states)))

    def _logits(self, states: Sequence[Any]) -> torch.Tensor:
        return torch.cat(self._actioner.belief(states).logits(), 1)


def _random_actioner(preset: Preset) -> ETActioner:
    torch.manual_seed(0)
    words, config = collect_words([]), configure(PaperTrainConfig, preset).actioner.model
    return ETActioner(
        EpisodicTransformer(config, len(words), _Features()).eval(), Vocabulary(words)
    )


def bench_actioner(load: Load, device: str = "cpu") -> Report:
    cached = _random_actioner(load.preset)
    plain = RecomputingActioner(cached.network.to(device), cached.vocabulary)
    with one_thread(), torch.inference_mode():
        fast, slow = (
            _Player(cached, load, load.batch, load.history),
            _Player(plain, load, 1, load.history),
        )
        error = max((fast.step() - slow.step()).abs().max().item() for _ in range(2))
        step, recomputed = (
            seconds(fast.step, _TIMED_STEPS) / load.batch,
            seconds(slow.step, _TIMED_STEPS),
        )
        del fast
        shape = cached.config
        listening = ListeningConfig(shape.width, shape.heads, layers=2 * shape.layers)
        listener = ListeningActioner(ListeningTransformer(listening).eval().to(device))
        whole = _episode(cached, load, min(load.batch, 8)), _episode(plain, load, 1)
        heard = _episode(listener, load, load.batch)
    return Report(
        f"E.T. of the {load.preset} preset with random weights, on {device} with one thread: "
        f"{load.words} dialogue tokens, history {load.history}, batch {load.batch} against 1",
        [
            Finding("actioner_recomputed_ms", "Recomputed step", 1e3 * recomputed, "ms"),
            Finding("actioner_cached_ms", "Cached step, per episode", 1e3 * step, "ms"),
            Finding("actioner_speedup", "Speed-up", recomputed / step, "×"),
            Finding("actioner_logit_error", "Largest difference in a logit", error),
            Finding(
                "actioner_episode_speedup",
                f"Speed-up over {load.history} steps with {load.trials} trial questions",
                whole[1] / whole[0],
                "×",
            ),
            Finding("listening_speedup", "The same for the listening E.T.", whole[1] / heard, "×"),
        ],
    )


def _episode(actioner: Any, load: Load, episodes: int) -> float:
    """Seconds an episode. Trials are evenly spread, and one in four is kept."""

    def play() -> None:
        player = _Player(actioner, load, episodes, history=0)
        for step in range(load.history):
            before, after = (load.trials * s // load.history for s in (step, step + 1))
            for trial in range(before, after):
                player.ask(keep=trial % _KEPT_ONE_IN == 0)
            player.step()

    return seconds(play) / episodes
