"""`elba verify`: what only a machine with Unity and the released weights can show."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs
from tqdm import tqdm

from elba_pl.apps.checks.replay import summarise
from elba_pl.assembly.models import open_models
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.fidelity import replay_in_unity
from elba_pl.evaluation.evaluate import evaluate_with
from elba_pl.evaluation.experiments.definition import Request, read_experiment
from elba_pl.evaluation.experiments.run import run_experiment
from elba_pl.learning.batches import spread
from elba_pl.paper_agent.actioner.et.released import import_et
from elba_pl.paper_agent.module_configs import RELEASED_QUIRKS
from elba_pl.report.intervals import wilson_interval
from elba_pl.report.results import read_results
from elba_pl.report.run import lost_episodes, simulator_of
from elba_pl.report.sheet import markdown_table
from elba_pl.report.summaries import agreement_lines, results_table
from elba_pl.settings.evaluation import EvalConfig, OtherConfig
from elba_pl.sim.thor import build
from elba_pl.sim.thor.unity import UnityLauncher
from elba_pl.storage.formats import write_versioned
from elba_pl.teach.archives import BACKBONE_FILE, ET_FOLDER
from elba_pl.teach.progress import MAX_TRAJ_STEPS
from elba_pl.training.bundle.bundle import Bundle

# The E.T. row of the paper's Table 2.
_PUBLISHED = {"divided_test_seen": 0.152, "divided_test_unseen": 0.048}
_ROUGH = "Rough twin"  # in the experiment's labels

Outcome = tuple[dict[str, Any], str]  # its figures, and the same as text


def verify(config: EvalConfig, corpus: Corpus, games: int, out: Path) -> Iterator[str]:
    """Yield each step's text as it ends. `verify.json` holds the steps so far."""
    report: dict[str, Any] = {"thor": build.provenance(config.thor), "data_hash": corpus.data_hash}
    steps = {
        "replay": lambda: _replay(config, corpus, games),
        "released_et": lambda: _released_et(config, corpus, out),
        "twin_and_unity": lambda: _side_by_side(config, corpus, out),
        "roughness": lambda: _main_rows(config, out),
    }
    for name, step in steps.items():
        report[name], text = step()
        write_versioned(out / "verify.json", "verify", report)
        yield text


def _replay(config: EvalConfig, corpus: Corpus, games: int) -> Outcome:
    files = spread(corpus.folder.game_files(config.split), games)
    # The launcher closes first, which ends the calls that the threads wait on.
    with (
        ThreadPoolExecutor(config.thor.simulators) as threads,
        UnityLauncher(config.thor) as launcher,
    ):
        replays = threads.map(partial(replay_in_unity, launcher), files)
        tallies = list(tqdm(replays, "Replaying", len(files), unit="game", disable=None))
    figures = summarise(filter(None, tallies)) | {"games_lost": tallies.count(None)}
    caption = (
        f"1. {figures['games']} {corpus.kind} games of {config.split}, replayed in "
        f"{_simulator(config)}; {figures['games_lost']} more lost to the simulator"
    )
    return figures, "\n".join([caption, *agreement_lines(figures)])


def _released_et(config: Any, corpus: Corpus, out: Path) -> Outcome:
    root, config = corpus.folder.root, replace(config, weights=out / "et")
    if not Bundle(out / "et").has("actioner"):
        import_et(root / ET_FOLDER, root / BACKBONE_FILE, RELEASED_QUIRKS, out / "et")
    models = open_models(corpus, config)
    figures, rows, departures = {}, [], []
    for split, published in _PUBLISHED.items():
        metrics = evaluate_with(replace(config, split=split, out=out / split), corpus, models)
        success = metrics["success"]
        low, high = wilson_interval(success["num_successes"], success["num_evals"])
        is_within = low <= published <= high
        differences = _departures(metrics)
        figures[split] = success | {
            "interval": (low, high),
            "published": published,
            "published_is_within": is_within,
            "departures": differences,
        }
        rate = f"{100 * success['success_rate']:.1f} ({100 * low:.1f} to {100 * high:.1f})"
        verdict = "yes" if is_within else "no"
        rows.append((split, str(success["num_evals"]), rate, f"{100 * published:.1f}", verdict))
        departures += differences
    table = markdown_table(("Split", "Instances", "SR (95%)", "Paper", "Within"), rows)
    note = f"\n\nUnlike the paper: {'; '.join(dict.fromkeys(departures))}." if departures else ""
    return figures, f"2. The released E.T. in {_simulator(config)}\n\n{table}{note}"


def _departures(metrics: dict[str, Any]) -> list[str]:
    run = metrics["provenance"]
    settings = run["settings"]
    found = {
        "another Unity build": not run["thor"]["comparable"],
        "instances cut from the games": run["instance_source"] != "official",
        "history frames from the replay": run["history_frames"] != "official",
        "true masks for the detector": "detector_hash" not in run,
        "only some instances": settings["limit"] is not None,
        "another step limit": settings["max_traj_steps"] != MAX_TRAJ_STEPS,
        "episodes lost to the simulator": lost_episodes(metrics) > 0,
    }
    return [text for text, is_found in found.items() if is_found]


def _side_by_side(config: EvalConfig, corpus: Corpus, out: Path) -> Outcome:
    """With the humans' actions, which, unlike any model's, do not depend on the kind of frame."""
    config = replace(
        OtherConfig(**EvalConfig.values_in(config)), agent="human", max_traj_steps=MAX_TRAJ_STEPS
    )
    models = open_models(corpus, config)
    in_twin = evaluate_with(replace(config, sim="twin", out=out / "human-twin"), corpus, models)
    in_unity = evaluate_with(replace(config, out=out / "human-thor"), corpus, models)
    pairs = Counter(
        (episode["success"], in_unity["traj_stats"][name]["success"])
        for name, episode in in_twin["traj_stats"].items()
    )
    figures = {
        "instances": pairs.total(),
        "twin_success_rate": in_twin["success"]["success_rate"],
        "unity_success_rate": in_unity["success"]["success_rate"],
        "only_in_twin": pairs[1, 0],
        "only_in_unity": pairs[0, 1],
        "lost": lost_episodes(in_unity),
    }
    rows = [
        (simulator_of(run["provenance"]), f"{100 * run['success']['success_rate']:.1f}", str(alone))
        for run, alone in ((in_twin, pairs[1, 0]), (in_unity, pairs[0, 1]))
    ]
    caption = (
        f"3. The humans' actions on {pairs.total()} instances of {config.split}; "
        f"{figures['lost']} lost to the simulator"
    )
    return figures, f"{caption}\n\n{markdown_table(('Simulator', 'SR', 'Solved only here'), rows)}"


def _main_rows(config: EvalConfig, out: Path) -> Outcome:
    """The experiment `roughness`, with Unity in the place of the rough twin."""
    design = read_experiment("roughness")
    unity = {"sim": "thor", "thor": asdict(config.thor)}
    rows = [
        row._replace(
            label=row.label.replace(_ROUGH, "Unity"),
            series=row.series.replace(_ROUGH, "Unity"),
            baseline=row.baseline and row.baseline.replace(_ROUGH, "Unity"),
            changes=row.changes | (unity if row.changes.get("sim") == "rough" else {}),
        )
        for row in design.rows
    ]
    flags = {name: getattr(config, name) for name in ("data", "split", "limit", "max_traj_steps")}
    request = Request(structs.replace(design, rows=rows), flags | {"out": out / "roughness"}, {})
    folder = run_experiment(request)
    return {"folder": str(folder)}, f"4. {design.title}\n\n{results_table(read_results(folder))}"


def _simulator(config: EvalConfig) -> str:
    return simulator_of({"thor": build.provenance(config.thor)})
