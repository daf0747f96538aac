"""All the results under a folder: its experiments, the runs in none of them, and what is lost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
_WORLD = ("data_hash", "atlas_hash", "twin_version", "roughness", "thor")

Rows = dict[str, list[Run]]  # by label


class Survey(NamedTuple):
    results: list[Results]
    losses: list[str]  # what could not be shown, and why


def survey(folder: Path, baseline: str | None = None) -> Survey:
    """Read every run under a folder, so that each is either in a table or among the losses.

    Args:
        baseline: The run that gains are measured from, for those that are in no experiment. It
            may be an experiment's row.
    """
    if not folder.is_dir():
        raise ElbaError(f"{folder}: no such folder. Name one that `elba experiment` wrote.")
    indexes, losses = {}, []
    for path in sorted(folder.rglob(INDEX_FILE)):
        try:
            indexes[path.parent] = read_index(path)
        except ElbaError as error:
            losses.append(f"{error} Until then, its runs are shown as if in no experiment.")
    labels = {
        root.resolve(): root.resolve().name if root == folder else str(root.relative_to(folder))
        for root in (path.parent for path in sorted(folder.rglob("manifest.json")))
        if (root / "metrics.json").exists() or (root / "episodes.jsonl").exists()
    }
    listed = (
        root for home, each in indexes.items() for row in each.rows for root in _roots(home, row)
    )
    runs = {}
    for root in dict.fromkeys([*listed, *labels]):
        try:
            runs[root] = read_run(root)
        except ElbaError as error:
            losses.append(str(error))
    losses += [run.damage for run in runs.values() if run.damage]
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
    if not (results := results + _plain_results(plain, results, baseline)):
        raise ElbaError(
            " ".join([f"{folder}: it holds no finished run.", *losses])
            + " Name a folder that `elba experiment` or `elba eval` wrote, or one above it."
        )
    return Survey(results, losses)


def _roots(home: Path, row: Row) -> list[Path]:
    return [(home / run).resolve() for run in row.runs]


def _plain_results(
    plain: Mapping[str, Run], experiments: Sequence[Results], baseline: str | None
) -> list[Results]:
    """Return a table for each set of runs that can be paired."""
    tables: dict[str, Rows] = defaultdict(dict)
    for label, run in plain.items():
        tables[_table_key(run)][label] = [run]
    lent: dict[str, Rows] = defaultdict(dict)
    for experiment in experiments:
        for row, runs in experiment.runs.items():
            rows, label = lent[_table_key(runs[0])], f"{experiment.index.name}: {row}"
            rows[f"{label} ({len(rows)})" if label in rows else label] = runs
    offers = [item for key, rows in tables.items() for item in (rows | lent[key]).items()]
    named = _run_named(baseline, offers) if baseline else None
    return [_as_results(rows, lent[key], named) for key, rows in tables.items()]


def _run_named(baseline: str, offers: Sequence[tuple[str, list[Run]]]) -> Run:
    for label, runs in offers:
        if baseline == label or Path(baseline).expanduser().resolve() in [r.root for r in runs]:
            return runs[0]
    raise ElbaError(
        f"--baseline is {baseline!r}. Give a run that is in no experiment, or a row on the same "
        f"instances: {', '.join(repr(label) for label, _ in offers) or 'there is none'}."
    )


def _table_key(run: Run) -> str:
    """Equal for runs that can be paired, and for conversations in one world."""
    source = run.provenance
    return hash_value(
        [source.get(key) for key in _WORLD],
        [run.settings.get(key) for key in ("split", *METRIC_FORM)],
        None if run.is_chat else source["instances_hash"],
    )


def _as_results(own: Rows, lent: Rows, named: Run | None) -> Results:
    """The experiments' rows that are `lent` join the table where a gain is measured from them."""
    first, pool = next(iter(own.values()))[0], lent | own
    chosen = next((label for label, runs in pool.items() if runs[0] is named), None)
    # Each run is measured from one before it in this order, so no two are each other's baseline.
    order = [] if first.is_chat else sorted(own, key=lambda label: own[label][0].asks)
    baselines = {
        label: chosen or _nearest(own[label][0], {k: pool[k][0] for k in (*order[:place], *lent)})
        for place, label in enumerate(order)
    }
    runs = {label: pool[label] for label in pool if label in own or label in baselines.values()}
    split = first.settings["split"]
    index = Index(
        name=PLAIN_RUNS,
        title=f"Runs on {split} of {first.provenance['data_kind']} games",
        split=split,
        rows=[Row(label, label, [label], baseline=baselines.get(label)) for label in runs],
    )
    return Results(index, runs)


def _nearest(run: Run, others: Mapping[str, Run]) -> str | None:
    """Return the first of the same agent, if it can be a silent one, with the same Actioner."""

    def distance(label: str) -> tuple[bool, ...]:
        other = others[label]
        actioners = {each.provenance["weights"].get("actioner") for each in (run, other)}
        return other.agent != run.agent, other.asks, len(actioners) > 1

    return min(others, key=distance, default=None)
