"""The Planner (Eq. 9): future sub-goals from the dialogue and the names of all actions.

Humans do one task in many ways, so the likeliest next token leads to plans that stop after two
sub-goals or repeat one forever. The most central sample has neither fault.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor

from elba_pl.contracts.questioner import Plan
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.language.plans import read_plan
from elba_pl.learning.batches import map_by_length
from elba_pl.learning.rouge import rouge_l
from elba_pl.learning.t5 import TextToText, decode
from elba_pl.paper_agent.planner.effects import Forecast, SamplingPlanner
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.actions import ACTIONS, INTERACTIONS
from elba_pl.teach.lexicon import OBJECT_CLASSES, words
from elba_pl.teach.subgoals import NAVIGATE, SEPARATOR, SubGoal

_ACTION_NAMES = " ".join(words(action) for action in ACTIONS)


class T5Planner(TextToText):
    def source(self, dialogue: Sequence[Utterance]) -> str:
        return f"{self.recent(dialogue)} actions: {_ACTION_NAMES}"


def split_plan(text: str) -> Plan:
    parts = (part.strip() for part in text.split(SEPARATOR.strip()))
    return tuple(part for part in parts if part)


def draws_for(source: str, samples: int, length: int, seed: int = 0) -> Tensor:
    """(samples, length) numbers in 0..1 that depend on the source alone, never on its batch.

    Each step's numbers are evenly spread, so that a few samples cover the distribution.
    """
    rng = keyed_random(seed, source, "plans")
    steps = [
        [(rank + rng.random()) / samples for rank in rng.sample(range(samples), samples)]
        for _ in range(length)
    ]
    return torch.tensor(steps).T


def sample_tokens(
    t5: Any,
    inputs: Any,
    allowed: Sequence[int],
    draws: Tensor,
    temperature: float,
    end_penalty: float,
) -> Tensor:
    """Ancestral samples, (sources, samples, length), padded after their end.

    `end_penalty` is taken off the end token's logit, after the temperature.

    Unlike `generate`, this takes its random numbers as an argument, and computes logits for the
    `allowed` tokens alone.
    """
    _, samples, length = draws.shape
    config, device = t5.config, t5.device
    vocabulary = torch.tensor(allowed, device=device)
    is_scaled = getattr(config, "scale_decoder_outputs", config.tie_word_embeddings)
    head = t5.lm_head.weight[vocabulary] * (config.d_model**-0.5 if is_scaled else 1)
    penalty = end_penalty * (vocabulary == config.eos_token_id)
    draws = draws.flatten(0, 1).to(device)

    def draw(hidden: Tensor, rows: Tensor, step: int) -> Tensor:
        shares = ((hidden @ head.T).float() / temperature - penalty).softmax(-1).cumsum(-1)
        return vocabulary[(shares[:, :-1] < draws[rows, step, None]).sum(-1)]

    return decode(t5, inputs, samples, length, draw)


_ROWS = 256  # samples decoded at once

# Training weighs every plan alike, so each token of a short plan counts for more and samples end
# too soon. The last two values make up for that. All were chosen on divided_val_seen.
_TEMPERATURE = 0.9
_END_PENALTY = 0.8
_LENGTH_POWER = 0.4


class ConsensusPlanner(SamplingPlanner[T5Planner]):
    @cached_property
    def _allowed(self) -> list[int]:
        goals = [
            SubGoal(verb, name, "object").text + SEPARATOR
            for verb in (NAVIGATE, *INTERACTIONS)
            for name in OBJECT_CLASSES[1:]
        ]
        return sorted({i for ids in self._network.tokenizer(goals)["input_ids"] for i in ids})

    @torch.no_grad()
    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]:
        sources = [self._network.source(briefing.dialogue) for briefing in briefings]
        return self._memo.map(self._central_plans, sources)

    def _central_plans(self, sources: list[str]) -> list[Forecast]:
        """With no samples, the plans are greedy. It has no measure of doubt."""
        if self._samples:
            drawn = map_by_length(self._draw, sources, len, max(1, _ROWS // self._samples))
            plans = map(most_central, drawn)
        else:
            plans = map(split_plan, self._network.complete(sources))
        return [Forecast(read_plan(plan), 1.0) for plan in plans]

    def _draw(self, sources: list[str]) -> list[list[Plan]]:
        network, length = self._network, self._network.config.output_tokens
        draws = torch.stack(
            [draws_for(source, self._samples, length, self._seed) for source in sources]
        )
        tokens = sample_tokens(
            network.t5, network.encode(sources), self._allowed, draws, _TEMPERATURE, _END_PENALTY
        )
        return [[self._read(row) for row in samples] for samples in tokens.tolist()]

    def _read(self, tokens: list[int]) -> Plan:
        tokenizer = self._network.tokenizer
        plan = split_plan(str(tokenizer.decode(tokens, skip_special_tokens=True)))
        was_cut_off = tokens[-1] != tokenizer.pad_token_id and len(plan) > 1
        return plan[:-1] if was_cut_off else plan


def most_central(plans: Sequence[Plan]) -> Plan:
    """The plan with the best expected Rouge-L against all of them; long ones count for more."""
    counts = Counter(SEPARATOR.join(plan) for plan in plans)
    similarity = cache(rouge_l)

    def expected(text: str) -> float:
        return sum(
            count * len(other.split()) ** _LENGTH_POWER * similarity(*sorted((text, other)))
            for other, count in counts.items()
        )

    return split_plan(max(counts, key=expected))
