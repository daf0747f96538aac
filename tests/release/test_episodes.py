"""The shipped agent's plans, episodes and run folders, exactly as the release has them."""

import json
import os
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

import elba_pl
from elba_pl.cli.main import main

pytestmark = pytest.mark.slow

SAMPLE_GAMES = 8
# In float64, no other CPU or thread count flips an arg-max.
EPISODES = {"sample_games": SAMPLE_GAMES, "precision": "64-true", "max_traj_steps": 80}
AS_RELEASED = {"follow": "plans"}
ONE_STEP = {"sample_games": SAMPLE_GAMES, "limit": 1, "max_traj_steps": 1}
# Many questions, from many poses, as the pose seeds the controls' draws.
OFTEN = {"ask": "fixed", "interval": 4, "gap": 1, "budget": 8}

needs_distilbert = pytest.mark.skipif(
    not os.environ.get("ELBA_TEST_DATA")
    and os.environ.get("ELBA_RECORD") != "1"
    and not isinstance(
        try_to_load_from_cache("distilbert/distilbert-base-uncased", "model.safetensors"), str
    ),
    reason="The Evaluator needs DistilBERT: run `elba fetch models`, or set ELBA_TEST_DATA",
)


def shipped_planner():
    """Return the reference Planner as the `cpu` preset builds it, in float64.

    THE ONLY USE OF INTERNAL NAMES in this folder, since no record holds a plan. Update it when
    they move.
    """
    from elba_pl.evaluation.config import EvalConfig
    from elba_pl.evaluation.models import Models
    from elba_pl.settings.presets import configure

    config = configure(EvalConfig, "cpu", cache="memory")
    models = Models(None, config)
    planner = models.planner(config)
    models.networks["planner"].double()
    return planner


@pytest.fixture(scope="module")
def offline_weights(release_sandbox):
    """The reference weights, with a tiny Evaluator: a random choice loads one, but ignores it."""
    command = f"""train evaluator --out offline --sample-games {SAMPLE_GAMES}
        --evaluator.model.base random --evaluator.episodes 4 --evaluator.schedule.sample_steps 1
        --evaluator.schedule.epochs 1 --evaluator.schedule.val_examples 4"""
    assert main(command.split()) == 0
    return Path("offline").resolve()


def briefings_of(**settings):
    """Return the briefings that an agent is handed."""
    seen = []

    class Listener(elba_pl.SilentAgent):
        def begin(self, briefings):
            seen.extend(briefings.values())

        def act(self, frames):
            return dict.fromkeys(frames, elba_pl.Move(elba_pl.Action.STOP))

    elba_pl.evaluate(agent=Listener, sample_games=SAMPLE_GAMES, **settings)
    assert seen, "a finished run was only shown again"
    return sorted(seen, key=lambda briefing: briefing.episode_id)


def action_text(name, point):
    return f"{name} at {point[0]:.4f} {point[1]:.4f}" if point else name


def consultation_text(consultation):
    if not (chosen := consultation.chosen):
        return f"{consultation.step}: nothing to ask"
    answer = f"{chosen.answer.source}: {chosen.answer.text}" if chosen.answer else "no answer"
    kept = "kept" if consultation.kept else "dropped"
    return f"{consultation.step} | {chosen.question.text} | {answer} | {kept}"


def story(episode):
    """Return an episode's decisions as plain text, with repeated actions counted."""
    actions = (action_text(*action) for action in episode.pred_actions)
    runs = ((text, len(list(run))) for text, run in groupby(actions))
    return {
        "success": episode.success,
        "ended_by": episode.ended_by,
        "actions": ", ".join(text if count == 1 else f"{text} x{count}" for text, count in runs),
        "questions": [consultation_text(each) for each in episode.consultations],
    }


def stories(**settings):
    result = elba_pl.evaluate(**EPISODES, **AS_RELEASED, **settings)
    assert not result.broken
    return {episode.instance_id: story(episode) for episode in result.episodes}


def identity(**settings):
    """Return a run's manifest, but for the hash of the code, which the release did not keep."""
    folder = elba_pl.evaluate(**ONE_STEP, **AS_RELEASED, **settings).folder
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["code_hash"]
    return {"manifest": manifest}


@pytest.mark.parametrize(
    ("name", "benchmark", "missing"),
    [("edh", "edh", ()), ("edh, without a mug", "edh", ("Mug",)), ("tfd", "tfd", ())],
)
def test_plans(recorded, tmp_path, name, benchmark, missing):
    """The doubt is a share of the drawn plans, so it moves with the seed where a plan may not."""
    briefings = [
        replace(briefing, missing=frozenset(missing))
        for briefing in briefings_of(benchmark=benchmark, out=tmp_path)
    ]
    planner = shipped_planner()
    plans = {
        briefing.episode_id: {"plan": "; ".join(plan), "doubt": round(planner.doubt(briefing), 4)}
        for briefing, plan in zip(briefings, planner.plan(briefings), strict=True)
    }
    assert plans == recorded("plans.yaml", name, plans)


def test_silent_episodes(recorded):
    current = stories(ask="never")
    assert current == recorded("episodes.yaml", "silent", current)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("scene, random choice", {}),
        ("commander, random choice", {"answerer": "commander"}),
        ("reworded, random choice", {"tamper": "reworded", **OFTEN}),
        ("foreign, random choice", {"tamper": "foreign", **OFTEN}),
    ],
)
def test_episodes_with_a_random_choice(recorded, offline_weights, name, settings):
    current = stories(weights=offline_weights, choice="random", **settings)
    assert current == recorded("episodes.yaml", name, current)


@needs_distilbert
@pytest.mark.parametrize("answerer", ["scene", "commander"])
def test_episodes_with_the_evaluator(recorded, answerer):
    current = stories(answerer=answerer)
    assert current == recorded("episodes.yaml", answerer, current)


def test_a_silent_run_keeps_its_identity(recorded):
    current = identity(ask="never")
    assert current == recorded("runs.yaml", "silent", current)


@needs_distilbert
@pytest.mark.parametrize("answerer", ["scene", "commander"])
def test_an_asking_run_keeps_its_identity(recorded, answerer):
    current = identity(choice="random", answerer=answerer)
    assert current == recorded("runs.yaml", f"{answerer}, random choice", current)


@pytest.mark.parametrize("answerer", ["scene", "commander"])
def test_an_asking_run_keeps_its_manifest_but_for_the_evaluator(
    recorded, offline_weights, answerer
):
    current = identity(choice="random", answerer=answerer, weights=offline_weights)["manifest"]
    release = recorded("runs.yaml", f"{answerer}, random choice")["manifest"]
    for manifest in (current, release):
        del manifest["weights"]["evaluator"]
        manifest["base_weights"].pop("evaluator", None)
    assert current == release
