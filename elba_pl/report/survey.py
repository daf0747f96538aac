"""All the results under a folder: each experiment with its splits, the other runs, and the lost."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from elba_pl.report.privileges import quoted
from elba_pl.report.results import INDEX_FILE, Index, Results, Row, read_index
from elba_pl.report.run import METRIC_FORM, Run, read_run
from elba_pl.storage.atomic import write_bytes
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

log = logging.getLogger(__name__)

_PLAIN_RUNS = "runs"  # the name of a table of runs that are in no experiment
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
        name=_PLAIN_RUNS,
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


_PAPERS_ORDER = "headline table2 table3 figure3 figure4 controls ablation".split()


@dataclass(frozen=True)
class Study:
    key: str  # tells it from another of the same name
    views: list[Results]

    @property
    def index(self) -> Index:
        return self.views[0].index


def slug_of(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-") or "unnamed"


def studies_of(found: Iterable[Results]) -> list[Study]:
    """Group the splits of each experiment. Real games come first, in the paper's order."""
    groups: dict[tuple[str, int], list[Results]] = defaultdict(list)
    repeats: dict[tuple[str, str], int] = defaultdict(int)
    for results in sorted(found, key=_rank):
        key, split = _all_but_split(results), results.index.split
        repeats[key, split] += 1  # a copy of an experiment stays apart
        groups[key, repeats[key, split]].append(results)
    return [Study(hash_value(key)[:8], [*_pooled(views), *views]) for key, views in groups.items()]


def _rank(results: Results) -> tuple[bool, int, bool, str, int, str]:
    index = results.index
    place = _PAPERS_ORDER.index(index.name) if index.name in _PAPERS_ORDER else len(_PAPERS_ORDER)
    is_synthetic = results.all_runs[0].is_synthetic
    return is_synthetic, place, index.name == _PLAIN_RUNS, index.name, len(index.flags), index.split


def _all_but_split(results: Results) -> str:
    """Equal for results that may be pooled: the same rows, settings, weights and world."""
    rows = []
    for label, runs in results.runs.items():
        sources = [run.provenance for run in runs]
        first = sources[0]
        settings = first["settings"] | {"split": None, "seed": None}
        world = [first.get(key) for key in ("data_hash", "twin_version", "thor", "class_sources")]
        weights = sorted({hash_value(source["weights"]) for source in sources})
        rows.append([label, settings, world, weights])
    return hash_value(results.index.name, results.index.baselines, rows)


def _pooled(views: list[Results]) -> Iterator[Results]:
    """A validation split is never pooled with a test split."""
    by_name = {view.name: view for view in views}
    for seen in views:
        stem = seen.name.removesuffix("_seen")
        if stem != seen.name and (unseen := by_name.get(f"{stem}_unseen")):
            runs = {row: [*seen.runs[row], *unseen.runs[row]] for row in seen.runs}
            yield Results(seen.index, runs, (seen, unseen))


def claim_folders(studies: Sequence[Study], out: Path) -> list[str]:
    """Return a folder name for each study: its experiment's, or that with the study's key."""
    names = [slug_of(study.index.name) for study in studies]
    folders = []
    for name, study in zip(names, studies, strict=True):
        keyed, mark = f"{name}-{study.key}", out / name / "study-key"
        is_own = mark.is_file() and mark.read_bytes() == study.key.encode()
        is_free = names.count(name) == 1 or not (out / name).exists()
        if is_own or (is_free and not (out / keyed).exists()):
            write_bytes(mark, study.key.encode())
            folders.append(name)
        else:
            folders.append(keyed)
    for earlier in sorted({path.parent.parent for path in out.glob("*/*/results.csv")}):
        if earlier.name not in folders:
            log.warning("Warning: %s is from an earlier report, and was not updated.", earlier)
    return folders
