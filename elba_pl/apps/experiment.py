"""An experiment: a YAML file of named rows, each a change to the evaluation's settings."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from elba_pl.apps.config import EvalConfig
from elba_pl.apps.evaluate import evaluate_with
from elba_pl.apps.models import Models
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.training.presets import EXPERIMENTS, amend
from elba_pl.training.workspace import open_corpus

log = logging.getLogger(__name__)

_SHARED = ("data", "preset", "sample_games", "weights", "out")


class _Experiment(msgspec.Struct, forbid_unknown_fields=True):
    format_version: int
    rows: dict[str, dict[str, Any]]
    baseline: str | None = None  # the row that the others are compared with


class Results(NamedTuple):
    metrics: dict[str, dict[str, Any]]  # by row
    baseline: str | None


def run_experiment(name: str, base: EvalConfig) -> Results:
    """`name` is a shipped experiment, or a path to a YAML file."""
    rows, baseline = _read_rows(name, base)
    corpus = open_corpus(base)
    for config in rows.values():  # a wrong split should fail before hours of training
        corpus.folder.game_files(config.split)
    models = Models(corpus, base)
    for config in rows.values():
        models.require(models.used_by(config))
    results = {}
    for label, config in rows.items():
        log.info("%s on %s", label, config.split)
        results[label] = evaluate_with(config, corpus, models)
    return Results(results, baseline)


def _read_rows(name: str, base: EvalConfig) -> tuple[dict[str, EvalConfig], str | None]:
    shipped = {e.name.removesuffix(".yaml"): e for e in EXPERIMENTS.iterdir() if e.is_file()}
    source = shipped.get(name, Path(name))
    if not source.is_file():
        raise ElbaError(
            f"{name}: no such experiment. Give a YAML file or one of: {', '.join(shipped)}."
        )
    try:
        experiment = msgspec.yaml.decode(source.read_bytes(), type=_Experiment)
        if shared := [
            key for changes in experiment.rows.values() for key in changes if key in _SHARED
        ]:
            raise ElbaError(f"All rows share {shared[0]}. Pass it as a flag.")
        if experiment.baseline not in (None, *experiment.rows):
            raise ElbaError(
                f"The baseline {experiment.baseline!r} is no row. Name one of the rows."
            )
        rows = {label: amend(base, changes) for label, changes in experiment.rows.items()}
    except (msgspec.DecodeError, ElbaError) as error:
        raise ElbaError(f"{source}: {error} (docs/evaluation.md has the format.)") from error
    check_version(Path(str(source)), "config", experiment.format_version)
    if base.out is None:
        return rows, experiment.baseline
    return {
        label: replace(config, out=base.out / re.sub(r"\W+", "-", label.lower()).strip("-"))
        for label, config in rows.items()
    }, experiment.baseline
