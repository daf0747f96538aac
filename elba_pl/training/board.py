"""What TensorBoard shows beside the curves. It sorts by tag, so `1_training/` comes first."""

import html
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import TensorBoardLogger
from PIL import Image, ImageDraw
from tensorboard.plugins.hparams.summary_v2 import hparams_pb

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.learning.batches import spread
from elba_pl.settings.presets import dotted
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin

_HEADLINES = {
    "actioner": {"val/sr": "1_training/4_sr_of_the_silent_actioner"},
    "planner": {"val/rouge_l": "1_training/3_rouge_l_of_the_plans"},
    "generator": {"val/rouge_l": "1_training/5_rouge_l_of_the_questions"},
    "evaluator": {
        "val/sr": "1_training/1_sr",
        "val/rouge_l": "1_training/2_rouge_l_of_the_chosen_pair",
        "val/plan_rouge_l": "1_training/3_rouge_l_of_the_plans",
    },
}


def board_logger(folder: Path, done: int) -> TensorBoardLogger:
    """Points that a killed training wrote after its `done` steps are hidden."""
    return TensorBoardLogger(
        folder.parent, folder.name, "tensorboard", default_hp_metric=False, purge_step=done
    )


class Board(Callback):
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        """Each training is one row of the HParams tab.

        `add_hparams` would also fix the tab's columns, for all trainings, to those of the first.
        """
        if trainer.is_global_zero:
            config, unread = pl_module.hparams["config"], pl_module.config.unread()  # type: ignore[union-attr,operator]
            read = dotted({name: value for name, value in config.items() if name not in unread})
            settings = {k: v if isinstance(v, int | float) else str(v) for k, v in read.items()}
            row = hparams_pb(settings | {"module": self.folder.name}, self.folder.as_posix())
            _writer(trainer).file_writer.add_summary(row, trainer.global_step)

    def on_validation_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        figures, tags = trainer.callback_metrics, _HEADLINES.get(self.folder.name, {})
        points = {tag: figures[source] for source, tag in tags.items() if source in figures}
        if trainer.sanity_checking:  # Lightning logs nothing of it
            points |= {tag: value for tag, value in figures.items() if "/" in tag}
        for tag, value in points.items():
            _writer(trainer).add_scalar(tag, value, _step(trainer))
        _writer(trainer).flush()  # before the checkpoint, so that a kill loses no point


def has_board(trainer: Trainer) -> bool:
    """Return whether tables and pictures can be shown: on the first rank, with TensorBoard."""
    return trainer.is_global_zero and _logger(trainer) is not None


def show_table(trainer: Trainer, name: str, rows: Iterable[Sequence[str]]) -> None:
    _writer(trainer).add_text(f"samples/{name}", html_table(rows), _step(trainer))


def html_table(rows: Iterable[Sequence[str]]) -> str:
    """The first row is the header. As HTML, so that dialogue is never read as Markdown."""
    lines = []
    for number, row in enumerate(rows):
        cell = "td" if number else "th"
        texts = (html.escape(" ".join(text.split())) for text in row)
        lines.append("<tr>" + "".join(f"<{cell}>{text}</{cell}>" for text in texts) + "</tr>")
    return f"<table>{''.join(lines)}</table>"


def show_picture(trainer: Trainer, name: str, picture: Image.Image) -> None:
    pixels = np.asarray(picture)
    _writer(trainer).add_image(f"samples/{name}", pixels, _step(trainer), dataformats="HWC")


def _logger(trainer: Trainer) -> TensorBoardLogger | None:
    return next((each for each in trainer.loggers if isinstance(each, TensorBoardLogger)), None)


def _writer(trainer: Trainer) -> Any:
    """Lightning gives all ranks but the first one that does nothing."""
    logger = _logger(trainer)
    assert logger is not None, "ask `has_board` first"
    return logger.experiment


def _step(trainer: Trainer) -> int:
    return max(0, trainer.global_step - 1)  # the last one taken, as on the validation curves


_SIZE, _CAPTION, _GAP = 128, 16, 2  # pixels
_COLUMNS, _MOST_FRAMES = 4, 12


def film_strip(twin: Twin, record: EpisodeRecord) -> Image.Image:
    """Return some of an episode's frames, each above its action. `twin` stands at its start."""
    driver, shots = Driver(twin), []
    shown = spread(range(len(record.pred_actions)), _MOST_FRAMES - 1)
    for step, (action, point) in enumerate(record.pred_actions):
        if step in shown:
            shots.append((twin.render(_SIZE).frame, f"{step + 1}: {action}"))
        driver.step(action, (point[1], point[0]) if point else None)
    shots.append((twin.render(_SIZE).frame, "End: success" if record.success else "End: failure"))
    width, height, rows = _SIZE + _GAP, _SIZE + _CAPTION, -(-len(shots) // _COLUMNS)
    picture = Image.new("RGB", (_COLUMNS * width, rows * height), "white")
    for index, (frame, caption) in enumerate(shots):
        left, top = index % _COLUMNS * width, index // _COLUMNS * height
        picture.paste(Image.fromarray(frame), (left, top))
        ImageDraw.Draw(picture).text((left + _GAP, top + _SIZE), caption, "black", font_size=12)
    return picture
