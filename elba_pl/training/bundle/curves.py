"""The training curves in a bundle: reading them, and copying them without their samples."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator, ScalarEvent
from torch.utils.tensorboard import SummaryWriter

from elba_pl.storage.atomic import write_bytes
from elba_pl.training.bundle.bundle import Bundle

CURVES = "tensorboard"  # the folder of event files, in a module's folder or a run's
_EVENTS = "events.out.tfevents.curves"


def read_curves(bundle: Bundle, name: str) -> dict[str, list[ScalarEvent]]:
    """Return the points of each of a module's curves, by tag; nothing if it has none."""
    if not (folder := bundle.root / name / CURVES).is_dir():
        return {}
    events = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {tag: events.Scalars(tag) for tag in events.Tags()["scalars"]}


def write_curves(curves: dict[str, list[ScalarEvent]], folder: Path) -> None:
    """Write these curves as one file, which names no machine and quotes no game."""
    if not curves:
        return
    points = [(point, tag) for tag, curve in curves.items() for point in curve]
    with TemporaryDirectory() as scratch:
        with SummaryWriter(scratch) as writer:
            for point, tag in sorted(points, key=lambda each: each[0].step):
                writer.add_scalar(tag, point.value, point.step, point.wall_time)
        (file,) = Path(scratch).iterdir()
        write_bytes(folder / _EVENTS, file.read_bytes())
