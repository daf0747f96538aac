"""Running an experiment: each distinct cell once, and an index of which belong to which row."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from elba_pl.evaluation.calibrate import with_thresholds
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.evaluate import evaluate_with
from elba_pl.evaluation.experiments.definition import (
    DEFAULT,
    Experiment,
    ExperimentRow,
    read_experiment,
)
from elba_pl.evaluation.experiments.launcher import Launcher
from elba_pl.evaluation.experiments.unused import without_unused
from elba_pl.evaluation.experiments.variants import variant_bundle
from elba_pl.evaluation.models import Models
from elba_pl.learning import ranks
from elba_pl.report.index import Index, Row, write_index
from elba_pl.settings.presets import amend, configure
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

log = logging.getLogger(__name__)

# Other values of these do not make it another experiment.
_NOT_A_VARIATION = "data sample_games split out seed batch_size thor devices nodes cache".split()


class _Cell(NamedTuple):
    config: EvalConfig
    label: str  # of the first row that needs it


def run_experiment(
    experiment: str | Experiment,
    base: EvalConfig,
    seeds: Sequence[int] = (),
    bundles: Sequence[Path] = (),
    launcher: Launcher | None = None,
) -> Path:
    """Run or resume it, and return the folder of its index, which `read_results` reads.

    A name or a YAML file has its `settings` applied to `base`. With an `Experiment`, the caller has
    done so. `bundles` holds the weights of each seed.
    """
    design = read_experiment(experiment) if isinstance(experiment, str) else experiment
    base = amend(base, design.settings) if isinstance(experiment, str) else base
    seeds = _seeds(design, base, seeds, bundles)
    tries = [
        replace(base, seed=seed, weights=bundles[number] if bundles else base.weights, out=None)
        for number, seed in enumerate(seeds)
    ]
    bench = _Bench(base)
    for row in design.rows:  # a wrong split should fail before hours of training
        bench.corpus.folder.game_files(amend(base, row.changes).split)
    keys = {row.label: [bench.add(row, each) for each in tries] for row in design.rows}

    flags = _flags(design, base, bundles)
    name = f"{design.name}-{hash_value(flags)[:8]}" if flags else design.name
    folder = base.out or runs_folder(bench.corpus, base) / "experiments" / name / base.split
    runs = bench.run(launcher, folder / "jobs")
    rows = {
        row.label: _indexed(
            row,
            bench.cells[keys[row.label][0]].config,
            [os.path.relpath(runs[key].resolve(), folder.resolve()) for key in keys[row.label]],
        )
        for row in design.rows
    }
    index = Index(
        name=design.name,
        title=design.title,
        about=design.about,
        split=base.split,
        seeds=seeds,
        flags=flags,
        baseline=design.baseline and rows[design.baseline].label,
        published=design.published,
        figures=design.figures,
        rows=list(rows.values()),
    )
    ranks.share(lambda: write_index(folder, index))
    return folder


class _Bench:
    """The distinct cells, and the weights that they need."""

    def __init__(self, base: EvalConfig) -> None:
        self.corpus = open_corpus(base)
        self.cells: dict[str, _Cell] = {}
        self._out = base.out
        self._models: dict[Path | None, Models] = {}

    def add(self, row: ExperimentRow, base: EvalConfig) -> str:
        """Train and calibrate what the row lacks, and return its cell's key."""
        config = amend(base, row.changes)
        if row.train:
            bundle = variant_bundle(row.train, config, self.corpus, self._models_of(config))
            config = replace(config, weights=bundle)
        config = without_unused(config)
        models = self._models_of(config)
        models.require(models.used_by(config))
        if config.agent == "elba" and not config.asks and not models.follows_plans:
            config = replace(config, track=False)  # an E.T. refuses it, even unused
        config = with_thresholds(config, self.corpus, models)
        if (key := hash_value(asdict(config))) not in self.cells:
            self.cells[key] = _Cell(replace(config, out=self._folder(row, base.seed)), row.label)
        return key

    def run(self, launcher: Launcher | None, logs: Path) -> dict[str, Path]:
        if launcher:
            folders = launcher.run([cell.config for cell in self.cells.values()], logs)
            return dict(zip(self.cells, folders, strict=True))
        runs = {}
        for number, (key, (config, label)) in enumerate(self.cells.items(), 1):
            place = f"{label} on {config.split}, seed {config.seed}"
            log.info("%s (%d of %d)", place, number, len(self.cells))
            metrics = evaluate_with(config, self.corpus, self._models_of(config))
            runs[key] = Path(metrics["run_folder"])
        return runs

    def _models_of(self, config: EvalConfig) -> Models:
        if config.weights not in self._models:
            self._models[config.weights] = Models(self.corpus, config)
        return self._models[config.weights]

    def _folder(self, row: ExperimentRow, seed: int) -> Path | None:
        """Under --out, the row's name. Otherwise the evaluation names it by its identity."""
        if self._out is None:
            return None
        name = re.sub(r"\W+", "-", row.label.lower()).strip("-") or "row"
        if any(cell.label == row.label for cell in self.cells.values()):
            name += f"-seed-{seed}"
        if any(cell.config.out == self._out / name for cell in self.cells.values()):
            name += f"-{hash_value(row.label)[:4]}"
        return self._out / name


def _seeds(
    design: Experiment, base: EvalConfig, seeds: Sequence[int], bundles: Sequence[Path]
) -> list[int]:
    chosen = list(seeds or range(len(bundles)) or design.seeds or [base.seed])
    if len(set(chosen)) < len(chosen):
        raise ElbaError(f"The seeds {chosen} repeat one. Give each once.")
    if bundles and len(bundles) != len(chosen):
        raise ElbaError(
            f"--bundles has {len(bundles)} and --seeds {len(chosen)}. Give a bundle for each seed."
        )
    return chosen


def _flags(design: Experiment, base: EvalConfig, bundles: Sequence[Path]) -> dict[str, Any]:
    usual = asdict(configure(EvalConfig, base.preset, **design.settings))
    given = asdict(replace(base, weights=None) if bundles else base)
    flags = {k: v for k, v in given.items() if v != usual[k] and k not in _NOT_A_VARIATION}
    return flags | ({"bundles": list(bundles)} if bundles else {})


def _indexed(row: ExperimentRow, config: EvalConfig, runs: list[str]) -> Row:
    label, x = row.label, row.x
    if x == DEFAULT and (used := getattr(config, row.swept or "", None)) is not None:
        label, x = f"{row.series}, {used} (default)", used
    is_number = isinstance(x, int | float) and not isinstance(x, bool)
    x = x if is_number or not row.swept else str(x)
    return Row(label, row.series, list(dict.fromkeys(runs)), row.swept, x)
