"""A T5 that reads utterances and past interactions in order, and writes the interactions to come.

It has tokens of its own for the verbs and the object classes, which start as the means of their
words. A past interaction is one input token and a planned one is two output tokens, a fifth of
what their words would take.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from elba_pl.contracts.plans import DOOR_ACTIONS, Interaction, done_in, held_after, past_of
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.learning.batches import IGNORED, map_by_length
from elba_pl.learning.config import T5Config
from elba_pl.learning.t5 import TextToText, decode
from elba_pl.paper_agent.planner.effects import Forecast, SamplingPlanner, Steps
from elba_pl.paper_agent.planner.t5.network import draws_for
from elba_pl.teach.actions import INTERACTIONS
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, words

# The first two are T5's own padding and end. The verb `holding` marks what is in the hand.
_VERBS = ("", "", *INTERACTIONS, "holding", "Commander", "Driver")
END, FIRST_VERB, FIRST_CLASS = 1, 2, len(_VERBS)
_OPENING_TOKENS = 20  # of the Commander's first words, which name the task
_UTTERANCE_TOKENS = 28

Source = tuple[int, ...]


class _Inputs(nn.Module):
    """Embeds T5's words and, past their ids, each pair of a verb and a class."""

    def __init__(self, pretrained: nn.Embedding, own: nn.Embedding) -> None:
        super().__init__()
        self.pretrained, self.own = pretrained, own

    def forward(self, ids: Tensor) -> Tensor:
        size = self.pretrained.num_embeddings
        pair = (ids - size).clamp(min=0)
        verb, name = pair // len(OBJECT_CLASSES), FIRST_CLASS + pair % len(OBJECT_CLASSES)
        both = (self.own(verb) + self.own(name)) * 0.5**0.5
        return torch.where((ids < size)[..., None], self.pretrained(ids.clamp(max=size - 1)), both)


class _Scaled(nn.Embedding):
    """T5's embeddings are far larger than its other weights, so Adam would hardly move them."""

    SCALE = 20.0

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids) * self.SCALE


class TrackingT5(TextToText):
    def __init__(self, config: T5Config) -> None:
        super().__init__(config)
        pretrained = self.t5.shared
        names = [words(name) or "none" for name in (*_VERBS, *OBJECT_CLASSES)]
        pieces = self.tokenizer(names, add_special_tokens=False)["input_ids"]
        pieces[:FIRST_VERB] = [[0], [END]]
        means = torch.stack([pretrained.weight[ids].sum(0) / len(ids) ** 0.5 for ids in pieces])
        own = _Scaled.from_pretrained(means.detach() / _Scaled.SCALE, freeze=False)
        self.t5.encoder.embed_tokens = _Inputs(pretrained, own)
        self.t5.decoder.embed_tokens = own
        self.t5.lm_head = nn.Linear(means.shape[1], len(means))
        self.t5.lm_head.weight.data = 0.5 * means.detach() / means.shape[1] ** 0.5
        self._first_own = pretrained.num_embeddings

    def source(self, briefing: Briefing) -> Source:
        """Return the task's first words, the latest events, and what is in the hand."""
        events = past_of(briefing)
        held = held_after(event for event in events if isinstance(event, Interaction))
        ids = [token for event in events for token in self._tokens(event)]
        recent = ids[-self.config.dialogue_tokens :]
        if len(recent) < len(ids):
            orders = (said for said in briefing.dialogue if said.speaker == "Commander")
            opening = [token for said in orders for token in self._tokens(said)]
            recent[:_OPENING_TOKENS] = opening[:_OPENING_TOKENS]
        return *recent, self._pair("holding", held or "None")

    def inputs(self, sources: Sequence[Source]) -> dict[str, Tensor]:
        ids = self._padded(sources, IGNORED)
        return {"input_ids": ids.clamp(min=0), "attention_mask": ids != IGNORED}

    def plan_loss(self, sources: Sequence[Source], plans: Sequence[Sequence[Interaction]]) -> Any:
        """Return the mean of the plans' negative log-likelihoods."""
        labels = self._padded([self._target(plan) for plan in plans], IGNORED)
        shifted = nn.functional.pad(labels[:, :-1].clamp(min=0), (1, 0))
        inputs = self.inputs(sources)
        encoded = self.t5.encoder(**inputs).last_hidden_state
        hidden = self.t5.decoder(
            shifted,
            encoder_hidden_states=encoded,
            encoder_attention_mask=inputs["attention_mask"],
            use_cache=False,
        ).last_hidden_state
        logits = self.t5.lm_head(hidden).flatten(0, 1)
        return nn.functional.cross_entropy(logits, labels.flatten(), reduction="sum") / len(plans)

    def _target(self, plan: Sequence[Interaction]) -> list[int]:
        pairs = ((_VERBS.index(verb), FIRST_CLASS + CLASS_INDEX[name]) for verb, name in plan)
        return [*(token for pair in pairs for token in pair), END][: self.config.output_tokens]

    def _tokens(self, event: Utterance | Interaction) -> list[int]:
        if isinstance(event, Interaction):
            return [] if event.action in DOOR_ACTIONS else [self._pair(*event)]
        said = self.tokenizer.encode(event.text.lower(), add_special_tokens=False, verbose=False)
        return [self._pair(event.speaker, "None"), *said[:_UTTERANCE_TOKENS]]

    def _pair(self, verb: str, name: str) -> int:
        return self._first_own + _VERBS.index(verb) * len(OBJECT_CLASSES) + CLASS_INDEX[name]

    def _padded(self, rows: Sequence[Sequence[int]], value: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, value).to(self.t5.device)


_ROWS = 512  # samples decoded at once

_Request = tuple[Source, tuple[str, ...], Steps]  # with the missing classes, and what was done


class TrackingPlanner(SamplingPlanner[TrackingT5]):
    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]:
        requests = [
            (self._network.source(each), tuple(sorted(each.missing)), done_in(each))
            for each in briefings
        ]
        return self._memo.map(self._forecasts, requests)

    def _forecasts(self, requests: list[_Request]) -> list[Forecast]:
        size = max(1, _ROWS // max(1, self._samples))
        drawn = map_by_length(self._draw, requests, lambda request: len(request[0]), size)
        return [Forecast.of(plans, past) for plans, (*_, past) in zip(drawn, requests, strict=True)]

    @torch.no_grad()
    def _draw(self, requests: list[_Request]) -> list[list[list[Interaction]]]:
        t5, length = self._network.t5, self._network.config.output_tokens
        count = max(1, self._samples)
        draws = torch.cat([draws_for(repr(r), count, length, self._seed) for r in requests])
        # A verb or the end at even steps, and at odd ones a class that the room may have.
        allowed = torch.zeros(2, len(requests), t5.lm_head.out_features, dtype=torch.bool)
        allowed[0, :, END : FIRST_VERB + len(INTERACTIONS)] = True
        allowed[1, :, FIRST_CLASS + 1 :] = True
        for row, (_, missing, _) in enumerate(requests):
            allowed[1, row, [FIRST_CLASS + CLASS_INDEX[name] for name in missing]] = False
        draws, allowed = draws.to(t5.device), allowed.to(t5.device)

        def draw(hidden: Tensor, rows: Tensor, step: int) -> Tensor:
            logits = t5.lm_head(hidden).float()
            logits = logits.masked_fill(~allowed[step % 2, rows // count], -torch.inf)
            if not self._samples:
                return logits.argmax(-1)
            shares = logits.softmax(-1).cumsum(-1)
            return (shares < draws[rows, step, None] * shares[:, -1:]).sum(-1)

        inputs = self._network.inputs([source for source, _, _ in requests])
        tokens = decode(t5, inputs, count, length, draw)
        return [list(map(_read, samples)) for samples in tokens.tolist()]


def _read(tokens: list[int]) -> list[Interaction]:
    return [
        Interaction(INTERACTIONS[verb - FIRST_VERB], OBJECT_CLASSES[name - FIRST_CLASS])
        for verb, name in zip(tokens[::2], tokens[1::2], strict=False)
        if verb >= FIRST_VERB and name > FIRST_CLASS
    ]
