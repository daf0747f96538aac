"""One evaluation: roll an agent out on a split, and write its run folder."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from lightning import Trainer
from tqdm import tqdm

from elba_pl.contracts.records import BROKEN, EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.config import EvalConfig
from elba_pl.evaluation.curves import log_run
from elba_pl.evaluation.episodes import EpisodeDataModule
from elba_pl.evaluation.inference import ELBAInferenceModule
from elba_pl.evaluation.models import Models
from elba_pl.evaluation.provenance import circumstances, identity_of
from elba_pl.learning import ranks
from elba_pl.report.run_folder import CODE, RunFolder
from elba_pl.rollout.summary import elba_summary, teach_summary, traj_stats
from elba_pl.settings.workspace import open_corpus, runs_folder
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value
from elba_pl.storage.stopwatch import lap, phase
from elba_pl.teach.instance import Instance
from elba_pl.training.bundle.curves import CURVES

log = logging.getLogger(__name__)


def evaluate(config: EvalConfig) -> dict[str, Any]:
    """Run or resume an evaluation, and return what `metrics.json` holds and its `run_folder`."""
    corpus = open_corpus(config)
    metrics = evaluate_with(config, corpus, Models(corpus, config))
    run = RunFolder(Path(metrics["run_folder"]))
    ranks.share(lambda: log_run(run, corpus, run.root / CURVES))
    return metrics


def evaluate_with(config: EvalConfig, corpus: Corpus, models: Models) -> dict[str, Any]:
    """Run or resume an evaluation on games and modules that are already open."""
    stored = RunFolder(config.out).manifest() if config.out else {}
    if stored and "follow" not in stored.get("settings", {}) and config.planner != "goal":
        config = replace(config, follow=config.follow or "plans")  # as that run did
    module, episodes = ELBAInferenceModule(config, models), EpisodeDataModule.of(config, corpus)
    config, agent, answerer, weights, world = module.prepare(episodes)
    config = _with_precision(config, models)
    identity = identity_of(config, corpus, episodes.chosen, agent.sees_masks, answerer)
    identity |= world | {"weights": weights, "base_weights": models.base_hashes(list(weights))}
    if "actioner" in weights:
        identity |= models.architecture.identity(models.actioner)
    run = RunFolder(
        config.out or runs_folder(corpus, config) / "eval" / config.split / hash_value(identity)[:8]
    )
    origin = models.origin(list(weights)) if weights else None
    log.info("Results: %s%s", run.root, f"; weights: {origin}" if origin else "")
    provenance = identity | circumstances(
        config, origin, models.architecture.label if "actioner" in weights else None
    )
    with ExitStack() as held:

        def claim() -> set[str]:
            run.root.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(run.root / ".lock"))
            return run.claim(identity)

        episodes.skip(ranks.share(claim))
        if remaining := episodes.remaining():
            ranks.share(run.withdraw_metrics)
            _roll_out(config, module, episodes, run)
            timing = {
                "episodes": len(remaining),
                "batch_size": config.batch_size,
                "seconds_by_rank": ranks.gather(lap()),
            }
            ranks.share(lambda: run.write_timing(timing))
        instances = episodes.chosen.instances
        metrics = ranks.share(lambda: _conclude(config, run, instances, provenance))
    return metrics | {"run_folder": str(run.root)}


def _with_precision(config: EvalConfig, models: Models) -> EvalConfig:
    """So that it is recorded. fp32 is left unsaid, as it is a CPU's default."""
    precision = config.precision or (models.precision if config.agent == "elba" else "32-true")
    return replace(config, precision=None if precision == "32-true" else precision)


def _conclude(
    config: EvalConfig, run: RunFolder, instances: Sequence[Instance], provenance: dict[str, Any]
) -> dict[str, Any]:
    if strays := run.merge() ^ {each.instance_id for each in instances}:
        raise ElbaError(
            f"{run.root}: its episodes are not those requested, which shows in {min(strays)}. "
            "All nodes must share this folder, and nothing else may write to it."
        )
    records, earlier = run.records(with_logs=False), run.provenance()
    if "agent" in config.plugins and any(_escaped_budget(r, config.budget) for r in records):
        log.warning(
            "Warning: %s has episodes from the first release, which let an agent ask beyond its "
            "budget. Delete the folder and evaluate again.",
            run.root,
        )
    # A finished run that is only shown again was still made there, and with those versions.
    provenance = provenance | {
        key: earlier[key] for key in ("versions", "machine") if key in earlier
    }
    provenance[CODE] = run.manifest().get(CODE)
    metrics = {
        **teach_summary(records, config.max_traj_steps, config.max_api_fails),
        **elba_summary(records),
        "broken": {r.instance_id: r.error_message for r in records if r.ended_by in BROKEN},
        "provenance": provenance,
        "traj_stats": traj_stats(records),
    }
    run.write_metrics(metrics)
    return metrics


def _escaped_budget(record: EpisodeRecord, budget: int | None) -> bool:
    return budget is not None and record.questions_consulted + record.answers_previewed > budget


def _roll_out(
    config: EvalConfig, module: ELBAInferenceModule, episodes: EpisodeDataModule, run: RunFolder
) -> None:
    trainer = Trainer(
        **ranks.trainer_options(),
        precision=config.precision or "32-true",
        logger=False,
        enable_progress_bar=False,  # it would count ticks, of which the total is unknown
        enable_checkpointing=False,
    )
    hidden = None if ranks.is_first() else True
    total = len(episodes.own_instances())
    with tqdm(total=total, desc="Rolling out", unit="episode", disable=hidden) as bar:

        def keep(record: EpisodeRecord) -> None:
            with phase("records"):
                run.append(record, ranks.rank())
            bar.update()

        module.write_to(run.root, keep)
        trainer.test(module, datamodule=episodes, verbose=False)
