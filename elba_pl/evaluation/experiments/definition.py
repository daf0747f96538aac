"""An experiment's YAML file, and each row's config under a command's flags. It needs no torch."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from elba_pl.agents import AGENTS, MODULES, agent_of, eval_config, train_config
from elba_pl.report.results import Figure
from elba_pl.report.sheet import published_sheet
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import EXPERIMENTS, merged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.storage.migrations import migrated_settings
from elba_pl.storage.reading import read_yaml

Changes = dict[str, Any]

DEFAULT = "default"  # a sweep's word for leaving the setting as it is
_SHARED = [
    n for n, traits in EvalConfig.traits().items() if not traits.get("in_experiment_file", True)
]
_FORMAT = "(docs/evaluation.md has the format.)"
_FOLDER = Path(str(EXPERIMENTS))


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format_version: int
    rows: dict[str, Changes]
    baseline: str | None = None  # the row that the others are compared with
    title: str | None = None
    about: str = ""
    seeds: list[int] = []
    settings: Changes = {}
    figures: dict[str, Figure] = {}
    published: str | None = None  # a table of the paper, to show beside this one
    with_trained: bool = False  # each row is followed by one with the user's own weights


class ExperimentRow(NamedTuple):
    label: str
    series: str
    changes: Changes
    train: Changes
    swept: str | None = None
    x: Any = None
    baseline: str | None = None  # in place of the experiment's


class Experiment(_File, kw_only=True):
    """A file with its settings included, and its sweeps written out as rows."""

    name: str
    rows: list[ExperimentRow]  # type: ignore[assignment]


def shipped_experiments() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.yaml"))}


def read_experiment(name: str) -> Experiment:
    """`name` is a shipped experiment, or a path to a YAML file."""
    shipped = shipped_experiments()
    if not (source := shipped.get(name, Path(name))).is_file():
        raise ElbaError(
            f"{name}: no such experiment. Give a YAML file or one of: {', '.join(shipped)}."
        )
    content = read_yaml(source, Changes, _FORMAT)
    try:
        check_version(source, "config", content.get("format_version"))
        file = msgspec.convert(content, _File)
        settings = _with_included(file.settings, source)
        rows = [
            row
            for series, changes in file.rows.items()
            for row in _expanded(series, _with_included(changes, source))
        ]
        _check(file, settings, rows)
    except (msgspec.DecodeError, ElbaError) as error:
        cause = str(error).removeprefix(f"{source}: ")
        raise ElbaError(f"{source}: {cause.removesuffix(_FORMAT).strip()} {_FORMAT}") from error
    fields: Changes = asdict(file) | {"settings": settings, "rows": rows}
    return Experiment(name=source.stem, **fields)


def _with_included(changes: Changes, source: Path) -> Changes:
    """`include` names a shipped set of settings, or a `--config` file beside the experiment."""
    own = dict(changes)
    if (name := own.pop("include", None)) is None:
        return migrated_settings(own)
    shipped = {path.stem: path for path in (_FOLDER / "settings").glob("*.yaml")}
    if not (path := shipped.get(str(name), source.parent / str(name))).is_file():
        raise ElbaError(f"Cannot include {name}. Give a YAML file or one of: {', '.join(shipped)}.")
    included = read_yaml(path, Changes, _FORMAT)
    check_version(path, "config", included.pop("format_version", 1))
    return migrated_settings(included | own)


def _expanded(series: str, changes: Changes) -> Iterator[ExperimentRow]:
    """A row, or one for each step of its sweep. A sweep's settings move together."""
    if "sweep" not in changes:
        yield _row(series, series, changes)
        return
    sweep = msgspec.convert(changes.pop("sweep"), dict[str, list[Any]])
    if len(lengths := {len(values) for values in sweep.values()}) != 1 or 0 in lengths:
        raise ElbaError(f"The sweep of {series!r} needs lists of values, all of one length.")
    swept = next(iter(sweep))
    for values in zip(*sweep.values(), strict=True):
        step = changes
        for key, value in zip(sweep, values, strict=True):
            step = step if value == DEFAULT else _with_value(step, key, value)
        yield _row(f"{series}, {values[0]}", series, step)._replace(swept=swept, x=values[0])


def _with_value(changes: Changes, dotted: str, value: Any) -> Changes:
    key, _, rest = dotted.partition(".")
    if rest:
        value = _with_value(msgspec.convert(changes.get(key, {}), Changes), rest, value)
    return changes | {key: value}


def _row(label: str, series: str, changes: Changes) -> ExperimentRow:
    train = msgspec.convert(changes.get("train", {}), Changes)
    if "train" in changes and not train.keys() & set(MODULES):
        raise ElbaError(f"`train` of {label!r} names no module. Give one of: {', '.join(MODULES)}.")
    baseline = msgspec.convert(changes.get("baseline"), str | None)
    settings = {key: value for key, value in changes.items() if key not in ("train", "baseline")}
    return ExperimentRow(label, series, settings, train, baseline=baseline)


def _check(file: _File, settings: Changes, rows: list[ExperimentRow]) -> None:
    """Find mistakes now, and not hours into the run."""
    if not rows:
        raise ElbaError("It has no rows. Give one or more.")
    for row in rows:
        if shared := [key for key in (*settings, *row.changes, *row.train) if key in _SHARED]:
            raise ElbaError(f"All rows share {shared[0]}. Pass it as a flag.")
        if "weights" in (*settings, *row.train):
            raise ElbaError("Give weights in a row, or for all rows as a flag.")
        _check_settings(settings | row.changes)
        for module in row.train.keys() & MODULES.keys():
            train_config(row.train, module=module)
    labels = [row.label for row in rows]
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise ElbaError(f"Two rows are called {repeated[0]!r}. Rename one.")
    for baseline in (file.baseline, *(row.baseline for row in rows)):
        if baseline not in (None, *labels):
            raise ElbaError(f"The baseline {baseline!r} is no row. Name one of the rows.")
    if file.baseline is None and any(row.baseline for row in rows):
        raise ElbaError("A row has a baseline of its own. Name one for the other rows too.")
    if file.published:
        published_sheet(file.published)
    for name, figure in file.figures.items():
        _check_figure(name, figure, file)


def _check_settings(changes: Changes) -> None:
    """They must suit one of the agents, as the command's flags may yet choose either."""
    errors = []
    for agent in AGENTS:
        try:
            eval_config({}, {"preset": agent.training.shipped} | changes)
        except ElbaError as error:
            errors.append(error)
    if len(errors) == len(AGENTS):
        raise errors[0]


def _check_figure(name: str, figure: Figure, file: _File) -> None:
    if not re.fullmatch(r"[\w-]+", name):
        raise ElbaError(f"The figure {name!r} names a file. Use letters, digits and hyphens.")
    if unknown := [row for row in figure.rows if row not in file.rows]:
        raise ElbaError(f"The figure {name!r} draws {unknown[0]!r}, which is no row.")
    if not figure.y:
        raise ElbaError(f"The figure {name!r} has no y. Give one measure or more.")
    if file.baseline is None and (figure.kind == "gains" or "gain" in figure.y):
        raise ElbaError(f"The figure {name!r} draws gains. Name a row as the baseline.")
    has_sweep = any("sweep" in file.rows[row] for row in figure.rows or file.rows)
    if (figure.kind, figure.x) == ("curves", "sweep") and not has_sweep:
        raise ElbaError(f"The figure {name!r} has no sweep among its rows. Give it another x.")


class Request(NamedTuple):
    """An experiment as a command asks for it.

    Attributes:
        flags: The settings that the user gave. They go to the rows that read them.
        inherited: Those of an older `--print_config`, which no row need read.
        seeds: Of the rollouts' draws. Default: the file's.
        bundles: The weights of each seed.
    """

    design: Experiment
    flags: Changes
    inherited: Changes
    seeds: Sequence[int] = ()
    bundles: Sequence[Path] = ()

    @property
    def settings(self) -> Changes:
        """Those that all rows share."""
        return merged(merged(self.design.settings, self.inherited), self.flags)

    def base(self, bundle: Path | None = None) -> Any:
        """Return the config of a row that changes nothing, with the command's own agent."""
        chosen = {name: self.flags[name] for name in ("preset", "weights") if self.flags.get(name)}
        config = eval_config(chosen | ({"weights": bundle} if bundle else {}), self.settings)
        if (own := self.design.settings.get("preset")) and agent_of(own) != agent_of(config.preset):
            raise ElbaError(
                f"{self.design.name} is about {agent_of(own).title}, and the preset or the weights "
                f"are of {agent_of(config.preset).title}. Choose another experiment."
            )
        return config

    def cells(self) -> list[tuple[ExperimentRow, Any]]:
        """Return each row with its config, once for each seed. A flag must be read by one."""
        seeds = self.chosen_seeds()
        bundles: Sequence[Path | None] = self.bundles or [None] * len(seeds)
        cells = [
            (row, eval_config({"seed": seed} | row.changes, self._shared(row, bundle)))
            for row in self.design.rows
            for seed, bundle in zip(seeds, bundles, strict=True)
        ]
        for name, value in (self.design.settings | self.flags).items():
            if not any(_reads(config, name) for _, config in cells):
                for row, _ in cells:
                    eval_config({name: value} | row.changes, self._shared(row, bundles[0]))
        base = self.base(bundles[0])
        is_named = self.flags.get("preset") and all(c.preset != base.preset for _, c in cells)
        given = getattr(base, "weights", None)
        is_used = any(getattr(config, "weights", None) == given for _, config in cells)
        if is_named or (given and not is_used and not self.design.with_trained):
            raise ElbaError(
                f"No row of {self.design.name} would use {given or f'--preset {base.preset}'}: "
                "each has weights of its own, or another preset. Choose another experiment, such "
                "as table2."
            )
        return cells

    def _shared(self, row: ExperimentRow, bundle: Path | None) -> Changes:
        """The command's weights go with its preset, unless they are to stand beside the shipped."""
        base = self.base(bundle)
        is_theirs = row.changes.get("preset", base.preset) == base.preset
        weights = getattr(base, "weights", None) if is_theirs else None
        return self.settings | {
            "preset": base.preset,
            "out": None,
            "weights": None if self.design.with_trained else weights,
        }

    def chosen_seeds(self) -> list[int]:
        given = self.seeds or ([self.flags["seed"]] if "seed" in self.flags else [])
        usual = self.design.seeds or [self.base().seed]
        chosen = list(given or range(len(self.bundles)) or usual)
        if len(set(chosen)) < len(chosen):
            raise ElbaError(f"The seeds {chosen} repeat one. Give each once.")
        if self.bundles and len(self.bundles) != len(chosen):
            raise ElbaError(
                f"--bundles has {len(self.bundles)} and --seeds {len(chosen)}. Give a bundle for "
                "each seed."
            )
        return chosen


def _reads(config: EvalConfig, name: str) -> bool:
    return name in config.traits() and name not in config.unread()
