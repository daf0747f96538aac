"""Puts a trained bundle in the place of a preset's shipped weights. `make reference` runs it."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors.torch import save
from tensorboard.backend.event_processing.event_accumulator import ScalarEvent
from torch.utils.tensorboard import SummaryWriter

from elba_pl.storage.atomic import write_bytes
from elba_pl.training.bundle.bundle import CURVES, SHIPPED, Bundle, read_curves

# Shipped in fp16, which changes their hashes: no other module may depend on them.
_HALVED = ("reader", "generator")


def ship(trained: Bundle, shipped: Bundle) -> None:
    """Copy the configs, weights, thresholds and curves of a bundle's modules."""
    names = trained.modules()
    for name in names:
        trained.weights_hash(name)  # so that an unfinished bundle replaces nothing
    for name in names:
        (shipped.root / name).mkdir(exist_ok=True)
        for file in (trained.root / name).iterdir():
            if file.suffix == ".safetensors" and name in _HALVED:
                tensors = {key: each.half() for key, each in trained.tensors(name).items()}
                write_bytes(shipped.root / name / file.name, save(tensors))
            elif file.suffix in (".json", ".safetensors"):
                shutil.copyfile(file, shipped.root / name / file.name)
        _write_curves(read_curves(trained, name), shipped.root / name / CURVES)


def _write_curves(curves: dict[str, list[ScalarEvent]], folder: Path) -> None:
    """Write these curves as one file, which names no machine and quotes no game."""
    if not curves:
        return
    points = [(point, tag) for tag, curve in curves.items() for point in curve]
    with TemporaryDirectory() as scratch:
        with SummaryWriter(scratch) as writer:
            for point, tag in sorted(points, key=lambda each: each[0].step):
                writer.add_scalar(tag, point.value, point.step, point.wall_time)
        (file,) = Path(scratch).iterdir()
        write_bytes(folder / "events.out.tfevents.curves", file.read_bytes())


if __name__ == "__main__":
    folder, preset = sys.argv[1:]
    ship(Bundle(Path(folder)), SHIPPED[preset])
