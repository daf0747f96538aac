"""Running an experiment: each distinct cell once, here or as a SLURM job, and an index of rows."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
from filelock import FileLock

from elba_pl.agents import EVAL_CONFIGS, agent_of, agents_in, train_config
from elba_pl.assembly.models import BundleModels, open_models
from elba_pl.evaluation.curves import log_experiment
from elba_pl.evaluation.evaluate import evaluate, evaluate_with
from elba_pl.evaluation.experiments.definition import DEFAULT, ExperimentRow, Request
from elba_pl.learning import ranks
from elba_pl.report.results import Index, Row, write_index
from elba_pl.report.run_folder import RunFolder
from elba_pl.settings.base import DataConfig
from elba_pl.settings.evaluation import AgentConfig, EvalConfig
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.storage.hashing import code_hash, hash_value
from elba_pl.storage.reading import read_yaml
from elba_pl.training.bundle.bundle import SHIPPED, Bundle, copy_missing
from elba_pl.training.training import Training, train

log = logging.getLogger(__name__)


class Launcher(msgspec.Struct, forbid_unknown_fields=True):
    """Runs cells as the jobs of an array, through submitit."""

    format_version: int
    cluster: Literal["slurm", "local"] = "slurm"
    python: str | None = None  # the command that starts a SLURM job's interpreter
    parameters: dict[str, Any] = {}  # of submitit's `update_parameters`

    def run(self, cells: Sequence[EvalConfig], logs: Path) -> list[Path]:
        """Wait for every job, and return their run folders."""
        from submitit.core.utils import FailedJobError, UncompletedJobError

        try:
            jobs = self.executor(logs).map_array(_run_cell, cells)
        except FailedJobError as error:
            raise ElbaError(f"No job was submitted: {error}") from error
        log.info("Waiting for %d jobs. Their logs are in %s", len(jobs), logs)
        folders, failures = [], []
        try:
            for job in jobs:
                try:
                    folders.append(job.results()[0])  # of its first rank
                except UncompletedJobError:
                    failures.append(job.paths.stderr)
        except KeyboardInterrupt:
            for job in jobs:
                job.cancel(check=False)
            raise
        if failures:
            raise ElbaError(
                f"{len(failures)} of {len(jobs)} jobs failed or ran out of time; see "
                f"{failures[0]}. The same command resumes them."
            )
        return folders

    def executor(self, logs: Path) -> Any:
        try:
            import submitit
        except ImportError as error:
            raise ElbaError("It needs submitit. Run `pip install elba_pl[slurm]`.") from error
        options = {"slurm_python": self.python} if self.python else {}
        try:
            executor = submitit.AutoExecutor(logs, self.cluster, **options)
            executor.update_parameters(**{"name": "elba", **self.parameters})
        except (RuntimeError, NameError, ValueError, AssertionError) as error:
            raise ElbaError(f"submitit refuses it: {error}") from error
        return executor


def read_launcher(path: Path) -> Launcher:
    launcher = read_yaml(path, Launcher, "(cluster/slurm.yaml is an example.)")
    try:
        launcher.executor(path.parent)  # its complaints should come before any training
    except ElbaError as error:
        raise ElbaError(f"{path}: {error} (cluster/slurm.yaml is an example.)") from error
    check_version(path, "config", launcher.format_version)
    return launcher


def _run_cell(config: EvalConfig) -> Path:
    logging.basicConfig(level=logging.WARNING)
    logging.getLogger("elba_pl").setLevel(logging.INFO)
    ranks.join(config.devices, config.nodes)
    return Path(evaluate(config)["run_folder"])


_YOURS = "{}, yours"


class _Cell(NamedTuple):
    config: EvalConfig
    label: str  # of the first row that needs it


def run_experiment(request: Request, launcher: Launcher | None = None) -> Path:
    """Run or resume an experiment, and return the folder of its index.

    Args:
        request: The experiment, and the command's flags.
        launcher: Runs the cells as jobs, in place of this process.
    """
    design, planned = request.design, request.cells()
    base = request.base(*request.bundles[:1])
    cells = _Cells(base)
    for _, config in planned:  # a wrong split should fail before hours of training
        cells.corpus.folder.game_files(config.split)
    planned = [(row, _with_shipped(row, config)) for row, config in planned]
    if design.with_trained:
        planned = cells.beside_trained(planned, design.baseline, getattr(base, "weights", None))
    keys: dict[str, list[str]] = {}
    for row, config in planned:
        keys.setdefault(row.label, []).append(cells.add(row, config))

    flags = _flags(request)
    name = f"{design.name}-{hash_value(flags)[:8]}" if flags else design.name
    folder = base.out or runs_folder(cells.corpus, base) / "experiments" / name / base.split
    runs = cells.run(launcher, folder / "jobs")
    rows = {
        row.label: _indexed(
            row,
            cells.by_key[keys[row.label][0]].config,
            [os.path.relpath(runs[key].resolve(), folder.resolve()) for key in keys[row.label]],
        )
        for row, _ in planned
    }
    for row, _ in planned:
        rows[row.label].baseline = row.baseline and rows[row.baseline].label
    index = Index(
        name=design.name,
        title=design.title or design.name,
        about=design.about,
        split=base.split,
        seeds=request.chosen_seeds(),
        flags=flags,
        baseline=design.baseline and rows[design.baseline].label,
        published=design.published,
        figures=design.figures,
        rows=list(rows.values()),
    )
    ranks.share(lambda: write_index(folder, index))
    ranks.share(lambda: log_experiment(folder, cells.corpus))
    return folder


def _with_shipped(row: ExperimentRow, config: Any) -> Any:
    """A row that names its preset means the shipped weights, whatever was trained under runs/."""
    shipped = SHIPPED.get(row.changes.get("preset", ""))
    has_none = isinstance(config, AgentConfig) and not config.weights
    return replace(config, weights=shipped.root) if shipped and has_none else config


class _Cells:
    """The distinct cells, and the weights that they need."""

    def __init__(self, base: EvalConfig) -> None:
        self.corpus = open_corpus(base)
        self.by_key: dict[str, _Cell] = {}
        self._out = base.out
        self._models: dict[object, Any] = {}

    def beside_trained(
        self, planned: list[tuple[ExperimentRow, Any]], baseline: str | None, given: Path | None
    ) -> list[tuple[ExperimentRow, Any]]:
        """Follow each row by one with the user's weights, where those that it uses are others."""
        extended, doubled = [], set()
        for row, config in planned:
            extended.append((row, config))
            own = isinstance(config, AgentConfig) and self._trained_for(config, given)
            if own and self._weights_of(own) != self._weights_of(config):
                doubled.add(row.label)
                against = row.baseline or baseline
                label, series = _YOURS.format(row.label), _YOURS.format(row.series)
                against = _YOURS.format(against) if against in doubled else against
                extended.append((row._replace(label=label, series=series, baseline=against), own))
        return extended

    def _trained_for(self, config: AgentConfig, given: Path | None) -> AgentConfig | None:
        """Return the config with the given bundle, or with the one that `elba train` wrote."""
        bundle, agent = Bundle(given or runs_folder(self.corpus, config)), agent_of(config.preset)
        bundle.watch()
        if given:
            Bundle.named(given, bundle.modules())
        if agent not in agents_in(bundle.root)[:1]:
            return None
        own = replace(config, weights=bundle.root)
        try:
            self._weights_of(own)
        except ElbaError as error:
            if given:
                raise
            log.warning("Warning: your weights are left out. %s", error)
            return None
        return own

    def _weights_of(self, config: AgentConfig) -> dict[str, str]:
        models: BundleModels = self._models_of(config)
        return models.require(models.used_by(config))

    def add(self, row: ExperimentRow, config: Any) -> str:
        """Train and calibrate what the row lacks, and return its cell's key."""
        if row.train:
            config = replace(config, weights=self._variant(row.train, config))
        config = self._models_of(config).settled(config)
        if (key := hash_value(config.kind, asdict(config))) not in self.by_key:
            self.by_key[key] = _Cell(replace(config, out=self._folder(row, config.seed)), row.label)
        return key

    def run(self, launcher: Launcher | None, logs: Path) -> dict[str, Path]:
        for config, _ in self.by_key.values():
            if config.out:  # a gain between runs of different code would say nothing
                RunFolder(config.out).refuse_other_code(code_hash())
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

    def _variant(self, changes: dict[str, Any], config: AgentConfig) -> Path:
        """Train, resume or find a row's own bundle. Its other modules are copies of the row's.

        It is named by what it is made from, so experiments share it.
        """
        base: BundleModels = self._models_of(config)
        shared = DataConfig.values_in(config) | {"start": "scratch"}
        recipe = train_config(changes, shared)
        needs = Training(self.corpus, recipe, base.bundle).recipes.needs
        used = base.used_by(config)
        trained = [m for m in recipe.module_names if m in changes]
        trained += [m for m in used if m not in trained and {*needs.get(m, ())} & {*trained}]
        copied = [m for m in recipe.module_names if m not in trained and base.bundle.has(m)]
        copied += [m for m in used if m not in (*trained, *copied)]
        name = hash_value(changes, base.require(copied), config.precision)[:8]
        bundle = Bundle(runs_folder(self.corpus, config) / "variants" / name)

        def copy() -> None:
            bundle.root.mkdir(parents=True, exist_ok=True)
            with FileLock(bundle.root / ".copy.lock"):  # two experiments may share the variant
                copy_missing(base.bundle, bundle, copied)

        ranks.share(copy)
        Training(self.corpus, recipe, bundle).announce(m for m in trained if not bundle.has(m))
        return train(replace(recipe, out=bundle.root), trained).root

    def _models_of(self, config: EvalConfig) -> Any:
        key = config.kind, config.preset, getattr(config, "weights", None)
        if key not in self._models:
            self._models[key] = open_models(self.corpus, config)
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


def _flags(request: Request) -> dict[str, Any]:
    """Return the flags that make this another experiment than the file's own."""
    traits = {name: each for kind in EVAL_CONFIGS for name, each in kind.traits().items()}
    flags = {
        name: value
        for name, value in (request.inherited | request.flags).items()
        if name != "preset" and traits[name].get("in_experiment_key", True)
    }
    return flags | ({"bundles": list(request.bundles)} if request.bundles else {})


def _indexed(row: ExperimentRow, config: EvalConfig, runs: list[str]) -> Row:
    label, x = row.label, row.x
    if x == DEFAULT and (used := getattr(config, row.swept or "", None)) is not None:
        label, x = f"{row.series}, {used} (default)", used
    is_number = isinstance(x, int | float) and not isinstance(x, bool)
    x = x if is_number or not row.swept else str(x)
    return Row(label, row.series, list(dict.fromkeys(runs)), row.swept, x)
