"""Puts a trained bundle in the place of a preset's shipped weights. `make reference` runs it."""

import shutil
import sys
from pathlib import Path

from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.curves import CURVES, read_curves, write_curves
from elba_pl.training.bundle.reference import SHIPPED
from elba_pl.training.config import ALL_MODULES, MODULES, PORTABLE


def ship(trained: Bundle, shipped: Bundle) -> None:
    """Copy the configs, weights, thresholds and curves, but for modules that are shared."""
    needed = {*MODULES, *filter(shipped.has, ALL_MODULES)} - {*PORTABLE}
    names = [name for name in ALL_MODULES if name in needed or trained.has(name)]
    for name in names:
        trained.weights_hash(name)  # so that an unfinished bundle replaces nothing
    for name in names:
        if (target := shipped.root / name) != shipped.folder(name):
            continue
        target.mkdir(parents=True, exist_ok=True)
        for file in trained.folder(name).iterdir():
            if file.suffix in (".json", ".safetensors"):
                shutil.copyfile(file, target / file.name)
        write_curves(read_curves(trained, name), target / CURVES)


if __name__ == "__main__":
    folder, preset = sys.argv[1:]
    ship(Bundle(Path(folder)), {str(name): each for name, each in SHIPPED.items()}[preset])
