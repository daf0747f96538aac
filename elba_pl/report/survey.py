"""All the results under a folder: its experiments, the runs in none of them, and what is lost."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from elba_pl.report.comparison import METRIC_FORM
from elba_pl.report.index import INDEX_FILE, Index, Row, quoted, read_index
from elba_pl.report.results import Results
from elba_pl.report.run import Run, read_run
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

PLAIN_RUNS = "runs"  # the name of a table of runs that are in no experiment
_WORLD = ("data_hash", "atlas_hash", "twin_version", "thor")


class Survey(NamedTuple):
    results: list[Results]
    losses: list[str]  # what could not be shown, and why


def survey(folder: Path, baseline: str | None = None) -> Survey:
    """Read every run under a folder, so that each is either in a table or among the losses.

    Args:
        baseline: The run that gains are measured from, among those that are in no experiment.
    """
    if not folder.is_dir():
        raise ElbaError(f"{folder}: no such folder. Name one that `elba experiment` wrote.")
    indexes = {path.parent: read_index(path) for path in sorted(folder.rglob(INDEX_FILE))}
    labels = {
        root.resolve(): root.resolve().name if root == folder else str(root.relative_to(folder))
        for root in (path.parent for path in sorted(folder.rglob("manifest.json")))
        if (root / "metrics.json").exists() or (root / "episodes.jsonl").exists()
    }
    listed = (
        root for home, each in indexes.items() for row in each.rows for root in _roots(home, row)
    )
    runs, losses = {}, []
    for root in dict.fromkeys([*listed, *labels]):
        try:
            runs[root] = read_run(root)
        except ElbaError as error:
            losses.append(str(error))
    results = []
    for home, index in indexes.items():
        whole = [row for row in index.rows if all(root in runs for root in _roots(home, row))]
        if lost := quoted(row.label for row in index.rows if row not in whole):
            losses.append(f"“{index.title}” on {index.split} is shown without {lost}.")
        if whole:
            rows = {row.label: [runs[root] for root in _roots(home, row)] for row in whole}
            results.append(Results(replace(index, rows=whole), rows))
    unshown = runs.keys() - {run.root for each in results for run in each.all_runs}
    plain = {label: runs[root] for root, label in labels.items() if root in unshown}
    if not (results := results + _plain_results(plain, baseline)):
        raise ElbaError(
            " ".join([f"{folder}: it holds no finished run.", *losses])
            + " Name a folder that `elba experiment` or `elba eval` wrote, or one above it."
        )
    return Survey(results, losses)


def _roots(home: Path, row: Row) -> list[Path]:
    return [(home / run).resolve() for run in row.runs]


def _plain_results(runs: Mapping[str, Run], baseline: str | None) -> list[Results]:
    named = _label_of(baseline, runs) if baseline else None
    tables: dict[str, dict[str, Run]] = defaultdict(dict)
    for label, run in runs.items():
        tables[_table_key(run)][label] = run
    return [_as_results(table, named) for table in tables.values()]


def _label_of(baseline: str, runs: Mapping[str, Run]) -> str:
    if baseline in runs:
        return baseline
    for label, run in runs.items():
        if run.root == Path(baseline).expanduser().resolve():
            return label
    raise ElbaError(
        f"--baseline is {baseline!r}. Give a run that is in no experiment: "
        f"{', '.join(map(repr, runs)) or 'there is none'}."
    )


def _table_key(run: Run) -> str:
    """Equal for runs that can be paired, and for conversations in one world."""
    source = run.provenance
    return hash_value(
        [source.get(key) for key in _WORLD],
        [run.settings.get(key) for key in ("split", *METRIC_FORM)],
        None if run.is_chat else source["instances_hash"],
    )


def _as_results(runs: Mapping[str, Run], named: str | None) -> Results:
    first = next(iter(runs.values()))
    source, baseline = first.provenance, None
    if len(runs) > 1 and not first.is_chat:
        baseline = named if named in runs else min(runs, key=lambda label: runs[label].asks)
    rows = [Row(label, label, [label]) for label in runs]
    if baseline and baseline != named:
        for row in rows:
            row.baseline = _silent_match(runs[row.label], runs)
    split = source["settings"]["split"]
    index = Index(
        name=PLAIN_RUNS,
        title=f"Runs on {split} of {source['data_kind']} games",
        split=split,
        baseline=baseline,
        rows=rows,
    )
    return Results(index, {label: [run] for label, run in runs.items()})


def _silent_match(run: Run, runs: Mapping[str, Run]) -> str | None:
    """For a run that asks, return the first silent one with its Actioner."""

    def actioner(each: Run) -> object:
        return each.provenance["weights"].get("actioner")

    silent = (label for label, each in runs.items() if not each.asks)
    matches = (label for label in silent if actioner(runs[label]) == actioner(run))
    return next(matches, None) if run.asks else None
