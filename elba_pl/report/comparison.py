"""Whether two sets of run folders can be compared episode by episode."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.intervals import check_same_instances
from elba_pl.report.results import Identity, load_run
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.table import simulator_of
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned
from elba_pl.storage.hashing import differing_keys

# What may explain why two runs have other goals for the same instances.
_GOAL_SOURCES = ("data_hash", "instance_source", "atlas_hash", "twin_version", "cut_version")
# What "success" means: of which task, and within how many steps and failed actions.
METRIC_FORM = ("benchmark", "max_traj_steps", "max_api_fails")


class FinishedRun(NamedTuple):
    root: Path
    manifest: dict[str, Any]
    records: list[EpisodeRecord]
    provenance: dict[str, Any]  # the manifest, with what does not decide the results

    @property
    def simulator(self) -> str:
        if self.manifest.get("thor"):
            return simulator_of(self.manifest)
        # Another version or atlas is another world, even if the goals come from official files.
        return f"the twin {self.manifest['twin_version']} with atlas {self.manifest['atlas_hash']}"


def read_run(root: Path) -> FinishedRun:
    path, remedy = root / "manifest.json", "Name a folder that `elba eval` wrote."
    manifest = read_versioned(path, "run", remedy)
    try:
        msgspec.convert(manifest, Identity)
    except msgspec.ValidationError as error:
        raise ElbaError(f"{path}: it is damaged ({error}). {remedy}") from error
    resume = "Run its `elba eval` command again, which resumes."
    if not (root / "metrics.json").exists():  # it is written last
        raise ElbaError(f"{root}: the run is unfinished, as it has no metrics.json. {resume}")
    metrics = load_run(root).metrics
    expected = metrics["traj_stats"].keys()
    records = RunFolder(root).records()
    if missing := expected - {record.instance_id for record in records}:
        raise ElbaError(
            f"{root}: the run is unfinished, as episodes.jsonl lacks {len(missing)} of "
            f"{len(expected)} episodes, such as {min(missing)}. {resume}"
        )
    return FinishedRun(root, manifest, records, metrics["provenance"])


def pooled(runs: Sequence[FinishedRun]) -> list[EpisodeRecord]:
    return [record for run in runs for record in run.records]


def differing_share(a: Sequence[EpisodeRecord], b: Sequence[EpisodeRecord]) -> float:
    """Of episodes in which any action, chosen question or keeping of one is another."""

    def decisions(record: EpisodeRecord) -> object:
        return record.pred_actions, [(c.step, c.chosen, c.kept) for c in record.consultations]

    return sum(decisions(x) != decisions(y) for x, y in zip(a, b, strict=True)) / len(a)


def check_comparable(
    a: Sequence[FinishedRun], b: Sequence[FinishedRun], across_simulators: bool = False
) -> None:
    """Refuse sides that differ in metric, instances, goals or, unless allowed, simulator."""
    first, *others = *a, *b
    for other in others:
        _check_metric_form(first, other)
    name_a, name_b = (",".join(str(run.root) for run in side) for side in (a, b))
    check_same_instances(pooled(a), pooled(b), (name_a, name_b))
    for run_a in a:
        ids = {record.instance_id for record in run_a.records}
        for run_b in b:
            if any(record.instance_id in ids for record in run_b.records):
                _check_goals(run_a, run_b)
    for other in others:
        if other.simulator != first.simulator and not across_simulators:
            raise ElbaError(
                f"{first.root} ran in {first.simulator}, and {other.root} in {other.simulator}. "
                "Pass --across-simulators to compare them anyway."
            )


def _check_metric_form(a: FinishedRun, b: FinishedRun) -> None:
    for key in METRIC_FORM:
        value_a, value_b = (run.manifest["settings"].get(key) for run in (a, b))
        if value_a != value_b:
            raise ElbaError(
                f"{a.root} and {b.root} measure success differently: --{key.replace('_', '-')} is "
                f"{value_a} and {value_b}. Evaluate both with the same."
            )


def _check_goals(a: FinishedRun, b: FinishedRun) -> None:
    """The manifest has one hash over all of a run's instances, goals included."""
    if a.manifest["instances_hash"] == b.manifest["instances_hash"]:
        return
    if [r.instance_id for r in a.records] != [r.instance_id for r in b.records]:
        raise ElbaError(
            f"{a.root} and {b.root} share only some instances, so their goals cannot be checked. "
            "Pool runs of the same splits on both sides."
        )
    sources = ({key: run.manifest[key] for key in _GOAL_SOURCES} for run in (a, b))
    keys = ", ".join(["instances_hash", *differing_keys(*sources)])
    raise ElbaError(
        f"{a.root} and {b.root} have different goals or histories for their instances: their "
        f"manifests differ in {keys}. Evaluate both with the same --data, --instances and release."
    )
