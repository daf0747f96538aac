"""E.T.'s examples and its LightningModule: behaviour cloning with teacher forcing."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus, open_frames
from elba_pl.corpus.replay import FrameCache
from elba_pl.learning import ranks
from elba_pl.learning.batches import IGNORED
from elba_pl.learning.data import TRAIN_SPLIT, CorpusData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.learning.ranks import own_part
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.actioner.et.network import (
    EpisodicTransformer,
    FrozenResNet,
    imported_encoder,
)
from elba_pl.paper_agent.actioner.et.vocabulary import PAD, Vocabulary, collect_words, step_id
from elba_pl.paper_agent.module_configs import ActionerConfig, ImportedFeatures
from elba_pl.storage.cache import cached_path
from elba_pl.teach.actions import Action
from elba_pl.teach.instance import ActionRecord, EdhInstance
from elba_pl.teach.lexicon import CLASS_INDEX, base_type

_FEATURES_VERSION = 1  # raise it when the same weights and frames give other features
_CHUNK = 128  # frames


class FeatureCache(FrameCache):
    """A frozen ResNet's features of cached frames: computed once, and stored as the frames are.

    Row t of a game is the (channels, side, side) fp32 feature map of its frame t.
    """

    def __init__(self, frames: FrameCache, encoder: FrozenResNet) -> None:
        # Within the frames' folder, which is named after their content.
        tensors = {key: tensor.contiguous() for key, tensor in encoder.state_dict().items()}
        weights = hashlib.sha256(save(tensors)).hexdigest()[:16]
        super().__init__(frames.folder / f"features-{_FEATURES_VERSION}-{weights}", frames.size)
        self._frames, self._encoder = frames, encoder
        self._made: set[str] = set()  # so that a file is checked once, and not for each batch

    def fill(self, game_ids: Sequence[str]) -> None:
        """Every rank encodes its part of these games."""
        for game_id in tqdm(own_part(game_ids), "Encoding", unit="game", leave=False, disable=None):
            self._make(game_id)
        ranks.barrier()
        for game_id in game_ids:  # nodes need not share a cache
            self._make(game_id)

    def read(self, game_id: str, start: int, stop: int) -> Any:
        self._make(game_id)
        return super().read(game_id, start, stop)

    def _make(self, game_id: str) -> None:
        if game_id not in self._made:
            cached_path(self.path(game_id), lambda draft: self._encode(game_id, draft))
            self._made.add(game_id)

    def _encode(self, game_id: str, path: Path) -> None:
        encoder = self._encoder.to(device := ranks.own_device()).eval()
        frames = torch.from_numpy(np.load(self._frames.path(game_id)))
        maps = [
            encoder(chunk.to(device).permute(0, 3, 1, 2) / 255).cpu()
            for chunk in frames.split(_CHUNK)
        ]
        np.save(path, torch.cat(maps).contiguous().numpy())


def seen_through(encoder: nn.Module | None, frames: FrameCache) -> FrameCache:
    """The frames' features if the encoder never changes, and else the frames."""
    return FeatureCache(frames, encoder) if isinstance(encoder, FrozenResNet) else frames


class Span(NamedTuple):
    """Consecutive steps of a game, from `first` on. Its frames stay on disk until needed."""

    frames: FrameCache
    game_id: str
    first: int
    words: list[int]
    actions: list[int]
    action_labels: list[int]
    object_labels: list[int]  # at interactions
    next_object_labels: list[int]  # at the steps that lead up to one


class Batch(NamedTuple):
    """Padded (batch, n) tensors, but for `frames`, which has one row for each true `is_step`.

    That row is a uint8 frame, or a frozen encoder's features of it.
    """

    frames: Tensor
    is_step: Tensor
    words: Tensor
    actions: Tensor
    action_labels: Tensor
    object_labels: Tensor
    next_object_labels: Tensor


class ActionerData(CorpusData[Span]):
    is_heavy = True
    frame_kind: FrameKind = "twin"
    encoder: nn.Module | None = None  # if it is frozen, batches hold its features

    @cached_property
    def words(self) -> list[str]:
        """The vocabulary, from the training games alone."""
        games = (game for corpus in self.corpora for game in corpus.cut_games(TRAIN_SPLIT))
        return collect_words(text for game in games for _, text in game.tfd.dialog_history)

    def examples_in(self, corpus: Corpus, split: str) -> list[Span]:
        frames = open_frames(corpus, split, self.config.model.frame_size, self.frame_kind)
        frames = seen_through(self.encoder, frames)
        vocabulary = Vocabulary(self.words, self.config.model.quirks.pads_unknown_words)
        return [self._span(each, frames, vocabulary) for each in corpus.edh_instances(split)]

    def setup(self, stage: str) -> None:
        super().setup(stage)
        for spans in self.examples_for(stage):
            for frames in dict.fromkeys(span.frames for span in spans):
                if isinstance(frames, FeatureCache):
                    frames.fill(sorted({span.game_id for span in spans if span.frames is frames}))

    def length(self, example: Span) -> int:
        return len(example.actions)

    @staticmethod
    def collate(examples: list[Span]) -> Batch:
        def padded(field: str, value: int) -> Tensor:
            rows = [torch.tensor(getattr(span, field)) for span in examples]
            return pad_sequence(rows, batch_first=True, padding_value=value)

        frames = [s.frames.read(s.game_id, s.first, s.first + len(s.actions)) for s in examples]
        actions = padded("actions", IGNORED)
        return Batch(
            torch.from_numpy(np.concatenate(frames)),
            actions != IGNORED,
            padded("words", PAD),
            actions.clamp(min=0),
            padded("action_labels", IGNORED),
            padded("object_labels", IGNORED),
            padded("next_object_labels", IGNORED),
        )

    def _span(self, instance: EdhInstance, frames: FrameCache, vocabulary: Vocabulary) -> Span:
        history = instance.driver_action_history[-self.config.model.history_steps :]
        future = instance.driver_actions_future
        past = [step_id(record.action_name) for record in history]
        ahead = [*(step_id(record.action_name) for record in future), step_id(Action.STOP)]
        used, leading = _object_labels(future)
        unlabelled = [IGNORED] * len(history)
        rows = (past + ahead, unlabelled + ahead, unlabelled + used, unlabelled + leading)
        words = vocabulary.encode(text for _, text in instance.dialog_history)
        return Span(
            frames,
            instance.game_id,
            len(instance.driver_action_history) - len(history),
            [*words[-self.config.model.dialogue_tokens :], vocabulary.end_of_dialogue],
            *(row[: self.config.model.max_steps] for row in rows),
        )


def _object_labels(future: list[ActionRecord]) -> tuple[list[int], list[int]]:
    used, leading = [IGNORED], [IGNORED]  # for the Stop
    upcoming = IGNORED
    for record in reversed(future):
        if record.is_interaction:
            upcoming = CLASS_INDEX.get(base_type(record.oid or ""), IGNORED)
        used.append(upcoming if record.is_interaction else IGNORED)
        leading.append(IGNORED if record.is_interaction else upcoming)
    return used[::-1], leading[::-1]


class ActionerModule(LearnedModule):
    network: EpisodicTransformer
    config: ActionerConfig

    def __init__(
        self,
        config: ActionerConfig | dict[str, Any],
        words: list[str],
        imported: ImportedFeatures | dict[str, Any] | None = None,
    ) -> None:
        super().__init__(as_config(config, ActionerConfig), words=words, imported=imported)
        model, visual = self.config.model, None
        if imported:
            visual = imported_encoder(as_config(imported, ImportedFeatures), model.frame_size)
        self.network = EpisodicTransformer(model, len(words), visual)
        self.actioner = ETActioner(self.network, Vocabulary(words, model.quirks.pads_unknown_words))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        def padded(rows: Tensor) -> Tensor:
            blank = rows.new_zeros(*batch.is_step.shape, rows.shape[-1])
            return blank.index_put((batch.is_step,), rows)

        frames, skips = map(padded, self.network.see(batch.frames))
        return self.network.heads(self.network(batch.words, frames, batch.actions), skips)

    def loss(self, batch: Batch) -> Tensor:
        return torch.add(*self.losses(batch, *self(batch)))

    def measure(self, batch: Batch) -> Figures:
        actions, objects = self(batch)
        figures = {"loss": (torch.add(*self.losses(batch, actions, objects)), len(batch.words))}
        heads = {"action": (actions, batch.action_labels), "object": (objects, batch.object_labels)}
        for name, (logits, labels) in heads.items():
            labelled = int((labels != IGNORED).sum())
            accuracy = (logits.argmax(-1) == labels).sum() / max(1, labelled)
            figures[f"{name}_accuracy"] = accuracy, labelled
        return figures

    def losses(self, batch: Batch, actions: Tensor, objects: Tensor) -> tuple[Tensor, Tensor]:
        """The action loss and the object loss."""
        labels = batch.action_labels
        if self.config.model.quirks.padded_loss:
            without_stop = labels.masked_fill(labels == step_id(Action.STOP), IGNORED)
            rows, steps = labels.shape
            longest = max(ranks.gather(steps)) if self.training else steps
            action_loss = self.weighted(_total_loss(actions, without_stop) / (rows * longest), rows)
        else:
            action_loss = self._mean_loss(actions, labels)
        leading = self.config.next_object_weight * self._mean_loss(
            objects, batch.next_object_labels
        )
        return action_loss, self._mean_loss(objects, batch.object_labels) + leading

    def _mean_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Zero, not NaN, where a batch has no label."""
        count = (labels != IGNORED).sum()
        return self.weighted(_total_loss(logits, labels) / count.clamp(min=1), count)


def _total_loss(logits: Tensor, labels: Tensor) -> Tensor:
    return nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="sum")
