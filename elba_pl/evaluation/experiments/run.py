"""Running an experiment: each distinct cell once, and an index of which belong to which row."""

import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from elba_pl.evaluation.calibrate import with_thresholds
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.curves import log_experiment
from elba_pl.evaluation.evaluate import evaluate_with
from elba_pl.evaluation.experiments.definition import (
    DEFAULT,
    Changes,
    Experiment,
    ExperimentRow,
)
from elba_pl.evaluation.experiments.launcher import Launcher
from elba_pl.evaluation.experiments.unused import without_unused
from elba_pl.evaluation.experiments.variants import variant_bundle
from elba_pl.evaluation.models import Models
from elba_pl.learning import ranks
from elba_pl.report.index import Index, Row, write_index
from elba_pl.settings.base import Preset
from elba_pl.settings.presets import amend, configure
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.bundle.reference import SHIPPED

log = logging.getLogger(__name__)


class _Cell(NamedTuple):
    config: EvalConfig
    label: str  # of the first row that needs it


def run_experiment(
    design: Experiment,
    settings_for: Callable[[Changes], EvalConfig],
    seeds: Sequence[int] = (),
    bundles: Sequence[Path] = (),
    launcher: Launcher | None = None,
) -> Path:
    """Run or resume an experiment, and return the folder of its index.

    Args:
        design: The experiment's rows.
        settings_for: Gives the settings that the preset, the file and the user's flags make, as
            if the flags also named a row's own preset and weights.
        seeds: Those of the rollouts' draws. Default: the file's.
        bundles: The weights of each seed.
        launcher: Runs the cells as jobs, in place of this process.
    """
    base = settings_for({})
    seeds = _seeds(design, base, seeds, bundles)
    weights: Sequence[Path | None] = bundles or [base.weights] * len(seeds)
    bases = {row.label: settings_for(row.model) if row.model else base for row in design.rows}
    uses_given = {row.label: _uses_given_weights(row, base) for row in design.rows}
    is_preset_unused = all(config.preset != base.preset for config in bases.values())
    if (base.weights and not any(uses_given.values())) or (
        is_preset_unused and base.preset != EvalConfig.preset
    ):
        raise ElbaError(
            f"No row of {design.name} would use {base.weights or f'--preset {base.preset}'}: each "
            "has weights of its own, or another preset. Choose another experiment, such as table2."
        )
    cells = _Cells(base)
    for row in design.rows:  # a wrong split should fail before hours of training
        cells.corpus.folder.game_files(amend(base, row.changes).split)
    keys: dict[str, list[str]] = {row.label: [] for row in design.rows}
    planned = []
    for row in design.rows:
        for seed, given in zip(seeds, weights, strict=True):
            own = _weights_of(row, given if uses_given[row.label] else None)
            planned.append((row, replace(bases[row.label], seed=seed, weights=own, out=None)))
    for row, config in cells.following_alike(planned):
        keys[row.label].append(cells.add(row, config))

    flags = _flags(design, base, bundles)
    name = f"{design.name}-{hash_value(flags)[:8]}" if flags else design.name
    folder = base.out or runs_folder(cells.corpus, base) / "experiments" / name / base.split
    runs = cells.run(launcher, folder / "jobs")
    rows = {
        row.label: _indexed(
            row,
            cells.by_key[keys[row.label][0]].config,
            [os.path.relpath(runs[key].resolve(), folder.resolve()) for key in keys[row.label]],
        )
        for row in design.rows
    }
    for row in design.rows:
        rows[row.label].baseline = row.baseline and rows[row.baseline].label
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
    ranks.share(lambda: log_experiment(folder, cells.corpus, cells.bundles()))
    return folder


def _uses_given_weights(row: ExperimentRow, base: EvalConfig) -> bool:
    """Return whether the command's --weights are for this row: they go with its preset."""
    return "weights" not in row.model and row.model.get("preset", base.preset) == base.preset


def _weights_of(row: ExperimentRow, given: Path | None) -> Path | None:
    """A row that names its preset means the shipped weights, whatever was trained under runs/."""
    shipped = SHIPPED.get(row.model.get("preset", ""))
    return given or (shipped.root if shipped else None)


class _Cells:
    """The distinct cells, and the weights that they need."""

    def __init__(self, base: EvalConfig) -> None:
        self.corpus = open_corpus(base)
        self.by_key: dict[str, _Cell] = {}
        self._out = base.out
        self._models: dict[tuple[Preset, Path | None], Models] = {}

    def following_alike(
        self, rows: Sequence[tuple[ExperimentRow, EvalConfig]]
    ) -> list[tuple[ExperimentRow, EvalConfig]]:
        """Have all rows of some weights follow plans, if one must and the file does not say so.

        Otherwise a row's gain would be that of one executor over another.
        """
        configs = [amend(base, row.changes) for row, base in rows]
        unsaid = [each for each in configs if each.agent == "elba" and each.follow is None]
        on_plans = {
            (c.preset, c.weights) for c in unsaid if not self._models_of(c).follows_goals(c)
        }
        return [
            (row, replace(base, follow="plans"))
            if config in unsaid
            and (config.preset, config.weights) in on_plans
            and "goal" not in (config.planner, config.answerer)
            else (row, base)
            for (row, base), config in zip(rows, configs, strict=True)
        ]

    def add(self, row: ExperimentRow, base: EvalConfig) -> str:
        """Train and calibrate what the row lacks, and return its cell's key."""
        config = amend(base, row.changes)
        if row.train:
            bundle = variant_bundle(row.train, config, self.corpus, self._models_of(config))
            config = replace(config, weights=bundle)
        models = self._models_of(config)
        used = models.used_by(config)
        draws_plans = "belief" in used or ("planner" in used and config.plan_samples > 0)
        config = without_unused(models.settled(config), draws_plans)
        models.require(models.used_by(config))
        if config.agent == "elba" and not config.asks and "track" in models.architecture.refuses:
            config = replace(config, track=False)  # it is refused even where it is unused
        config = with_thresholds(config, self.corpus, models)
        if (key := hash_value(asdict(config))) not in self.by_key:
            self.by_key[key] = _Cell(replace(config, out=self._folder(row, base.seed)), row.label)
        return key

    def run(self, launcher: Launcher | None, logs: Path) -> dict[str, Path]:
        if launcher:
            folders = launcher.run([cell.config for cell in self.by_key.values()], logs)
            return dict(zip(self.by_key, folders, strict=True))
        runs = {}
        for number, (key, (config, label)) in enumerate(self.by_key.items(), 1):
            place = f"{label} on {config.split}, seed {config.seed}"
            log.info("%s (%d of %d)", place, number, len(self.by_key))
            metrics = evaluate_with(config, self.corpus, self._models_of(config))
            runs[key] = Path(metrics["run_folder"])
        return runs

    def bundles(self) -> list[Bundle]:
        return [models.bundle for models in self._models.values()]

    def _models_of(self, config: EvalConfig) -> Models:
        key = config.preset, config.weights
        if key not in self._models:
            self._models[key] = Models(self.corpus, config)
        return self._models[key]

    def _folder(self, row: ExperimentRow, seed: int) -> Path | None:
        """Under --out, the row's name. Otherwise the evaluation names it by its identity."""
        if self._out is None:
            return None
        name = re.sub(r"\W+", "-", row.label.lower()).strip("-") or "row"
        if any(cell.label == row.label for cell in self.by_key.values()):
            name += f"-seed-{seed}"
        if any(cell.config.out == self._out / name for cell in self.by_key.values()):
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
    flags = {
        name: given[name]
        for name, traits in base.traits().items()
        if traits.get("in_experiment_key", True) and given[name] != usual[name]
    }
    return flags | ({"bundles": list(bundles)} if bundles else {})


def _indexed(row: ExperimentRow, config: EvalConfig, runs: list[str]) -> Row:
    label, x = row.label, row.x
    if x == DEFAULT and (used := getattr(config, row.swept or "", None)) is not None:
        label, x = f"{row.series}, {used} (default)", used
    is_number = isinstance(x, int | float) and not isinstance(x, bool)
    x = x if is_number or not row.swept else str(x)
    return Row(label, row.series, list(dict.fromkeys(runs)), row.swept, x)
