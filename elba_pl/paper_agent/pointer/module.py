"""The pointer's LightningModule, and its examples: the views from which the humans clicked."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor

from elba_pl.contracts.observation import POINTED
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.parallel import map_games
from elba_pl.corpus.replay import open_twin
from elba_pl.learning.data import CorpusData
from elba_pl.learning.module import Figures, LearnedModule, as_config
from elba_pl.oracle.pointer import observe_with_masks
from elba_pl.paper_agent.module_configs import PointerConfig
from elba_pl.paper_agent.pointer.network import PointerNetwork
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import hash_value, keyed_random
from elba_pl.teach.game import game_id_of, read_game
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES, base_type

_VIEWS_VERSION = 1  # raise it when the same games give other views
_IN_VIEW = 4  # further classes that each view is asked for, beside the clicked one and any other
_SPREAD = 0.04  # of the wanted click around the middle of a mask, as a share of the frame's side


class View(Struct, array_like=True):
    pixels: bytes  # compressed: (size, size, 4), the frame and then its masks
    classes: list[int]  # the first is the one that the human clicked


class ViewBatch(NamedTuple):
    pixels: Tensor
    classes: Tensor


class PointerData(CorpusData[View]):
    is_heavy = True

    def examples_in(self, corpus: Corpus, split: str) -> list[View]:
        files, size = corpus.folder.game_files(split), self.config.frame_size

        def replay() -> list[View]:
            jobs = [(path, corpus.atlas.facts(game_id_of(path.name)), size) for path in files]
            return [view for game in map_games(_views, jobs, f"Viewing {split}") for view in game]

        key = hash_value(_VIEWS_VERSION, size, [path.name for path in files])
        return cached_value(corpus.cache / f"clicks-{key}.msgpack", list[View], replay)

    @staticmethod
    def collate(examples: list[View]) -> ViewBatch:
        rows = np.stack([np.frombuffer(zlib.decompress(v.pixels), np.uint8) for v in examples])
        size = round((rows.shape[1] / 4) ** 0.5)
        classes = torch.tensor([view.classes for view in examples])
        return ViewBatch(torch.from_numpy(rows).view(-1, size, size, 4), classes)


def _views(path: Path, facts: RoomFacts, size: int) -> list[View]:
    game = read_game(path)
    driver, rng, views = Driver(open_twin(game, facts)), keyed_random(0, game.game_id, "views"), []
    for event in game.events:
        if event.is_interaction and (clicked := CLASS_INDEX.get(base_type(event.oid or ""))):
            seen = observe_with_masks(driver.backend, size)
            assert seen.masks is not None
            shown = (np.unique(seen.masks[seen.masks > POINTED]) - POINTED).tolist() or [clicked]
            others = *rng.choices(shown, k=_IN_VIEW), rng.randrange(1, len(OBJECT_CLASSES))
            pixels = zlib.compress(np.dstack([seen.frame, seen.masks]).tobytes(), 1)
            views.append(View(pixels, [clicked, *others]))
        driver.follow(event)
    return views


class PointerModule(LearnedModule):
    """Learns to click where the true masks would: in the middle of a class's largest instance."""

    network: PointerNetwork

    def __init__(self, config: PointerConfig | dict[str, Any]) -> None:
        super().__init__(as_config(config, PointerConfig))
        self.network = PointerNetwork(self.config)

    def loss(self, batch: ViewBatch) -> Tensor:
        is_mirrored = torch.rand(len(batch.pixels), 1, 1, 1, device=self.device) < 0.5
        pixels = torch.where(is_mirrored, batch.pixels.flip(2), batch.pixels)
        return self.weighted(self._scored(ViewBatch(pixels, batch.classes))[0], len(pixels))

    def measure(self, batch: ViewBatch) -> Figures:
        loss, logits = self._scored(batch)
        classes = batch.pixels[..., 3].flatten(1) % POINTED
        hits = classes.gather(1, logits[:, 0, :-1].argmax(-1, keepdim=True)) == batch.classes[:, :1]
        return {"loss": (loss, len(hits)), "accuracy": (hits.float().mean(), len(hits))}

    def _scored(self, batch: ViewBatch) -> tuple[Tensor, Tensor]:
        logits = self.network(batch.pixels[..., :3], batch.classes).float()
        codes = (batch.classes + POINTED).to(torch.uint8)[..., None, None]
        masks = (batch.pixels[:, None, ..., 3].contiguous() == codes).to(logits)
        place = torch.linspace(0, 1, masks.shape[-1]).to(logits)
        areas = masks.sum((2, 3))[..., None]
        offsets = (place - masks.sum(axis) @ place[:, None] / areas.clamp(min=1) for axis in (3, 2))
        # Wide enough to reach a mask whose centroid lies on something else.
        rows, columns = (1 / (1 + (offset / _SPREAD) ** 2) for offset in offsets)
        near = (masks * (rows[..., None] * columns[..., None, :]) ** 2).flatten(2)
        wanted = torch.cat([near, (areas == 0).to(near)], -1)
        wanted = wanted / wanted.sum(-1, keepdim=True)
        return -(wanted * logits.log_softmax(-1)).sum(-1).mean(), logits
