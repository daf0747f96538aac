"""Puts a trained bundle in the place of a preset's shipped weights. `make reference` runs it."""

import shutil
import sys
from pathlib import Path

from elba_pl.training.bundle.bundle import CURVES, Bundle, read_curves, write_curves
from elba_pl.training.bundle.reference import SHIPPED


def ship(trained: Bundle, shipped: Bundle) -> None:
    """Copy the configs, weights, thresholds and curves of a bundle's modules."""
    names = trained.modules()
    for name in names:
        trained.weights_hash(name)  # so that an unfinished bundle replaces nothing
    for name in names:
        (shipped.root / name).mkdir(exist_ok=True)
        for file in (trained.root / name).iterdir():
            if file.suffix in (".json", ".safetensors"):
                shutil.copyfile(file, shipped.root / name / file.name)
        write_curves(read_curves(trained, name), shipped.root / name / CURVES)


if __name__ == "__main__":
    folder, preset = sys.argv[1:]
    ship(Bundle(Path(folder)), SHIPPED[preset])
