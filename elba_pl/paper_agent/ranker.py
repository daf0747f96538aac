"""Which candidate to ask: score (Eq. 11), take the top k (Eq. 1), and draw one."""

import math
import random
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from elba_pl.contracts.questions import Candidate
from elba_pl.paper_agent.evaluator.network import Pair, PairScorer
from elba_pl.storage.memo import Memo


class Ranker:
    def __init__(self, scorer: PairScorer, memo: Memo[bytes], is_learning: bool = False) -> None:
        """The same texts recur at every step and in many episodes, so `memo` keeps embeddings.

        While the scorer `is_learning`, the memo is short-lived, so the scorer keeps what it can.
        """
        self._scorer = scorer
        self._memo, self._is_learning = memo, is_learning

    def embed(self, candidates: Sequence[Candidate]) -> NDArray[np.floating]:
        """Return the candidates' embeddings end to end, (candidates × width,)."""
        pairs = [(c.question.text, c.answer.text if c.answer else None) for c in candidates]
        return np.frombuffer(b"".join(self._memo.map(self._embed, pairs)), self._number)

    @torch.no_grad()
    def scores(self, hidden: Tensor, rivals: Sequence[Sequence[Candidate]]) -> list[list[float]]:
        """Score each episode's candidates against its hidden state (Eq. 11).

        Args:
            hidden: The Actioner's hidden states, (episodes, width).
            rivals: The candidates of each episode.
        """
        states = self._on_host(self._scorer.embed_states(hidden))
        pairs = self.embed([candidate for each in rivals for candidate in each])
        counts = [len(each) for each in rivals]
        flat = (pairs.reshape(-1, states.shape[1]) * states.repeat(counts, 0)).sum(1)
        return [row.tolist() for row in np.split(flat, np.cumsum(counts)[:-1])]

    def draw(self, scores: Sequence[float], top_k: int, rng: random.Random) -> int:
        """Return the index of one of the k best, by softmax at the Evaluator's temperature."""
        # In list order, so that rounding that swaps two ranks does not change the draw.
        best = sorted(sorted(range(len(scores)), key=lambda index: -scores[index])[:top_k])
        temperature, top = self._temperature, max(scores)
        return rng.choices(best, [math.exp((scores[i] - top) / temperature) for i in best])[0]

    @cached_property
    def _temperature(self) -> float:
        return self._scorer.temperature.item()

    @property
    def _number(self) -> type[np.floating]:
        return np.float64 if self._scorer.log_scale.dtype == torch.float64 else np.float32

    def _on_host(self, rows: Tensor) -> NDArray[np.floating]:
        return rows.to("cpu", self._scorer.log_scale.dtype).numpy()

    @torch.no_grad()
    def _embed(self, pairs: list[Pair]) -> list[bytes]:
        rows = self._on_host(self._scorer.embed_pairs(pairs, remember=self._is_learning))
        return [row.tobytes() for row in rows]
