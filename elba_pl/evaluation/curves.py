"""Finished evaluations in TensorBoard: each figure as it stood after every episode."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from elba_pl.contracts.records import BROKEN, MEASURES, EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.learning.rouge import plan_rouge_l
from elba_pl.report.results import INDEX_FILE, read_index
from elba_pl.report.run_folder import RunFolder
from elba_pl.storage.hashing import code_hash, hash_files, hash_value
from elba_pl.teach.instance import Instance
from elba_pl.teach.subgoals import SEPARATOR, future_plan
from elba_pl.training.board import film_strip, html_table
from elba_pl.training.bundle.bundle import CURVES

log = logging.getLogger(__name__)

# TensorBoard sorts by tag, so these two follow the training's curves.
_ROUGE_TAG = "2_evaluation/2_rouge_l_of_the_plans"
_TAGS = {
    "sr": "2_evaluation/1_sr",
    "gc": "rates/gc",
    "sr_tlw": "rates/sr_tlw",
    "gc_tlw": "rates/gc_tlw",
    "consulted": "questions/consulted",
    "kept": "questions/kept",
    "previewed": "questions/previewed",
}
_OURS = ".elba-evaluation"  # ends our event files; --out may hold the user's own too
_FILMED, _QUOTED, _EXCHANGES_EACH = 3, 8, 5  # episodes; episodes; questions of an episode


def log_experiment(folder: Path, corpus: Corpus) -> None:
    """Write a TensorBoard run for each row and seed."""
    logs = folder / CURVES
    current = set()
    for row in read_index(folder / INDEX_FILE).rows:
        for run in row.runs:
            results = RunFolder(folder / run)
            name = re.sub(r"\\|^\.", "_", row.label.replace("/", "\N{DIVISION SLASH}"))
            if len(row.runs) > 1:
                name += f", seed {results.provenance()['settings']['seed']}"
            log_run(results, corpus, logs / name)
            current.add(logs / name)
    # Of rows or seeds that the experiment has lost.
    _remove(file for file in logs.rglob(f"*{_OURS}") if file.parent not in current)


def log_run(run: RunFolder, corpus: Corpus, logs: Path) -> None:
    """Write a finished run's curves, some of its episodes' frames, and some of its exchanges.

    A curve's step is a number of episodes, taken in the order of their ids. So its last point is
    the run's figure, and it does not depend on the batch or the ranks. Logs that this code has
    already written for these episodes are left as they are.
    """
    ending = f".{hash_value(hash_files([run.episodes_file]), code_hash())}{_OURS}"
    if any(logs.glob(f"*{ending}")):
        return
    provenance, records = run.provenance(), run.records(with_logs=False)
    settings = provenance["settings"]
    found = corpus.instances(settings["split"], settings["benchmark"], settings["instances"])
    instances = {each.instance_id: each for each in found.instances}
    _remove(logs.glob(f"*{_OURS}"))
    with SummaryWriter(str(logs), filename_suffix=_OURS) as writer:
        for name, tag in _TAGS.items():
            _add_running_ratio(writer, tag, map(MEASURES[name].terms, records))
        scores = [plan_rouge_l(r.first_plan, instances[r.instance_id]) for r in records]
        _add_running_ratio(writer, _ROUGE_TAG, ((s or 0, s is not None) for s in scores))
        writer.add_text("samples/plans", html_table(_plans(records, instances)))
        writer.add_text("samples/exchanges", html_table(_exchanges(records)))
        if settings["sim"] != "thor":  # an episode in AI2-THOR cannot be replayed
            played = [record for record in records if record.ended_by not in BROKEN]
            for number, record in enumerate(spread(played, _FILMED)):
                start = corpus.twin_at(settings["split"], instances[record.instance_id])
                if settings["sim"] == "rough":
                    start.roughen(settings["seed"], record.instance_id)
                pixels = np.asarray(film_strip(start, record))
                writer.add_image("samples/episodes", pixels, number, dataformats="HWC")
    for file in list(logs.glob(f"*{_OURS}")):  # only now, so that a torn file is written again
        with suppress(FileNotFoundError):  # a command that shares the folder has replaced it
            file.rename(file.with_name(file.name.removesuffix(_OURS) + ending))


def _remove(files: Iterable[Path]) -> None:
    for file in list(files):
        file.unlink(missing_ok=True)


def _add_running_ratio(writer: Any, tag: str, terms: Iterable[tuple[float, float]]) -> None:
    numerator = denominator = 0.0
    for count, (above, below) in enumerate(terms, 1):
        numerator, denominator = numerator + above, denominator + below
        if denominator:
            writer.add_scalar(tag, numerator / denominator, count)


def _plans(
    records: Sequence[EpisodeRecord], instances: Mapping[str, Instance]
) -> Iterator[Sequence[str]]:
    yield "Episode", "Planner", "Human"
    for record in spread([record for record in records if record.first_plan], _QUOTED):
        human = future_plan(instances[record.instance_id])
        yield record.instance_id, SEPARATOR.join(record.first_plan or ()), human


def _exchanges(records: Sequence[EpisodeRecord]) -> Iterator[Sequence[str]]:
    yield "Episode", "Success", "Step", "Question", "Answer", "Kept"
    asking = [record for record in records if any(each.chosen for each in record.consultations)]
    for record in spread(asking, _QUOTED):
        asked = [(each, each.chosen) for each in record.consultations if each.chosen]
        for consultation, pair in asked[:_EXCHANGES_EACH]:
            yield (
                record.instance_id,
                "yes" if record.success else "no",
                str(consultation.step),
                pair.question.text,
                pair.answer.text if pair.answer else "(none)",
                "yes" if consultation.kept else "no",
            )
