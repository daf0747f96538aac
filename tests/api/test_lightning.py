"""The modules and the agent under a Trainer that is not ours."""

import logging
import re
import shutil
from pathlib import Path

import pytest
import torch
from lightning import Callback, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from manual import code_in
from outside import Margin
from tiny import PAPERS, PAPERS_MODULES, RECIPES

import elba_pl
from elba_pl import ElbaError
from elba_pl.paper_agent.calibration import read_calibration
from elba_pl.paper_agent.dagger.rounds import Rounds
from elba_pl.report.run_folder import encode_record
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.job import store

pytestmark = pytest.mark.slow

FIGURES = {"actioner": "sr", "planner": "rouge_l", "generator": "rouge_l", "evaluator": "sr"}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def quiet_trainer(**options):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    saves = any(isinstance(each, ModelCheckpoint) for each in options.get("callbacks", ()))
    return Trainer(accelerator="cpu", enable_checkpointing=saves, **quiet, **options)


class Watch(Callback):
    def __init__(self):
        self.rates, self.batches = [], []

    def on_train_batch_start(self, trainer, module, batch, batch_idx):
        self.batches.append(batch)

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.rates.append(optimizer.param_groups[0]["lr"] / module.schedule.learning_rate)


def test_the_pages_example_runs():
    exec(code_in("training.md", "Your own Trainer"), names := {})
    assert "val/rouge_l" in Path("logs/lightning_logs/version_0/metrics.csv").read_text()
    assert all(map(Bundle(Path("runs/mine")).has, FIGURES))
    assert len(names["rollouts"].records) == 8
    assert names["rollouts"].trainer.callback_metrics["test/broken"] == 0


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.parametrize("recipe", PAPERS)
def test_a_module_validates_tests_and_fits_to_the_weights_of_elba_train(
    request, data, recipe, name
):
    trained = Bundle(request.getfixturevalue(recipe))
    module, examples = elba_pl.build(
        name, **RECIPES[recipe], weights=trained.root, data=data, start="scratch"
    )
    best = ModelCheckpoint("checkpoints", monitor=f"val/{FIGURES[name]}", mode="max")
    trainer = quiet_trainer(max_epochs=module.schedule.epochs, callbacks=[best])
    (before,) = trainer.validate(module, datamodule=examples, verbose=False)
    trainer.fit(module, datamodule=examples)
    (after,) = trainer.test(module, datamodule=examples, verbose=False)
    assert best.best_model_score is not None
    assert {key.replace("val/", "test/") for key in before} == after.keys()
    store(module, Bundle(Path("own")))
    assert Bundle(Path("own")).weights_hash(name) == trained.weights_hash(name)


@pytest.mark.parametrize(
    ("options", "steps", "batches"),
    [
        ({"max_epochs": 4}, 8, 8),  # the module's own schedule has 2 epochs of 2 steps
        ({"max_steps": 7}, 7, 7),
        ({"max_epochs": 5, "limit_train_batches": 1}, 5, 5),
        ({"max_epochs": 3, "accumulate_grad_batches": 2}, 3, 6),
    ],
)
def test_the_rate_and_the_batches_follow_the_trainer(data, options, steps, batches):
    module, examples = elba_pl.build("generator", preset="tiny", data=data)
    watch = Watch()
    trainer = quiet_trainer(callbacks=[watch], limit_val_batches=0, **options)
    trainer.fit(module, datamodule=examples)
    assert watch.rates == pytest.approx([1 - step / steps for step in range(steps)])
    assert len({tuple(batch) for batch in watch.batches}) == len(watch.batches) == batches


def test_dagger_plays_a_round_for_each_of_the_trainers_epochs(data, monkeypatch):
    played, play = [], Rounds.training
    monkeypatch.setattr(Rounds, "training", lambda self, n: played.append(n) or play(self, n))
    module, examples = elba_pl.build("actioner", preset="tiny", data=data)
    quiet_trainer(max_epochs=3, limit_val_batches=0).fit(module, datamodule=examples)
    assert played == [0, 1, 2] and not list(Path().iterdir())


def test_a_checkpoint_becomes_a_bundle_and_displaces_nothing(data, weights):
    module, examples = elba_pl.build("generator", weights=weights, data=data)
    base, mine = Bundle(weights), Bundle(Path("mine"))
    elba_pl.save(module, "mine")
    assert all(mine.weights_hash(name) == base.weights_hash(name) for name in PAPERS_MODULES)

    trainer = quiet_trainer(max_steps=1, limit_val_batches=0)
    trainer.fit(module, datamodule=examples)
    trainer.save_checkpoint("x.ckpt", weights_only=True)
    for _ in range(2):
        elba_pl.save("x.ckpt", "mine")
    saved = mine.load("generator", type(module))
    torch.testing.assert_close(saved.state_dict(), module.state_dict())
    assert [path.name for path in Path("mine").glob("earlier-*")] == ["earlier-generator-1"]
    assert mine.weights_hash("earlier-generator-1") == base.weights_hash("generator")
    assert mine.weights_hash("generator") != base.weights_hash("generator")
    with pytest.raises(ElbaError, match=r'must be a bundle.*elba_pl.save\("x.ckpt"'):
        elba_pl.evaluate(weights="x.ckpt", data=data)


def test_a_new_actioner_gets_an_evaluator_and_thresholds(data, weights, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("elba_pl"), "handlers", [caplog.handler])
    settings = {"preset": "tiny", "weights": weights, "data": data}
    module, _ = elba_pl.build("actioner", start="scratch", curve_episodes=0, **settings)
    mine = Bundle(elba_pl.save(module, "mine"))
    assert set(re.findall(r"has no (\w+) yet", caplog.text)) == {"evaluator"}
    assert mine.recipe("evaluator").depends_on == {"actioner": mine.weights_hash("actioner")}
    assert read_calibration(mine) is not None

    evaluator, _ = elba_pl.build("evaluator", **settings)
    with pytest.raises(ElbaError, match="not the one that this evaluator was trained on"):
        elba_pl.save(evaluator, "mine")


@pytest.mark.parametrize(
    ("recipe", "agent"),
    [
        ("literal_weights", {"ask": "gradient", "gradient_threshold": 0}),
        ("weights", {"ask": "gradient", "gradient_threshold": 0}),
        ("goal_weights", {"confusion": Margin(2), "answerer": "goal", "choice": "random"}),
    ],
)
def test_a_trainer_plays_the_episodes_of_evaluate(request, data, recipe, agent):
    bundle, agent = request.getfixturevalue(recipe), agent | {"max_traj_steps": 6}
    chosen = {"split": "valid_seen", "limit": 3, "data": data}
    agent |= {"preset": RECIPES[recipe]["preset"]}
    result = elba_pl.evaluate(weights=bundle, **agent, **chosen)
    rollouts = elba_pl.ELBAInferenceModule.from_bundle(bundle, **agent)
    # A Trainer that has run another module still has its callbacks.
    trainer, (planner, examples) = (
        quiet_trainer(),
        elba_pl.build("planner", preset="tiny", data=data),
    )
    trainer.test(planner, datamodule=examples, verbose=False)
    for _ in range(2):
        (logged,) = trainer.test(rollouts, datamodule=elba_pl.EpisodeDataModule(**chosen))
        assert [*map(encode_record, rollouts.records)] == [*map(encode_record, result.episodes)]
        assert logged["test/questions"] == pytest.approx(result.questions) and result.questions
    assert {"test/sr", "test/gc", "test/sr_tlw", "test/gc_tlw"} < logged.keys()


def test_bad_input_is_explained(data, weights):
    from_bundle = elba_pl.ELBAInferenceModule.from_bundle
    narrow = {"planner": {"model": {"lora_rank": 1}}}
    orphan, _ = elba_pl.build("planner", weights=shutil.copytree(weights, "gone"), data=data)
    shutil.rmtree("gone")
    Path("notes.ckpt").write_text("not a checkpoint")
    cases = {
        "no module 'critic'": lambda: elba_pl.build("critic"),
        "takes no out.*elba_pl.save": lambda: elba_pl.build("planner", out="mine"),
        "no trained module": lambda: elba_pl.build("planner", weights="gone"),
        "another shape": lambda: elba_pl.build("planner", weights=weights, data=data, **narrow),
        "which is gone": lambda: elba_pl.save(orphan, "mine"),
        "notes.ckpt: it is damaged": lambda: elba_pl.save("notes.ckpt", "mine"),
        "cannot be saved": lambda: elba_pl.save(from_bundle(weights), "mine"),
        "takes no limit.*EpisodeDataModule": lambda: from_bundle(weights, limit=1),
        "holds no trained module": lambda: from_bundle("gone"),
        "ships no weights": lambda: from_bundle(preset="tiny"),
        "--limit is 0": lambda: elba_pl.EpisodeDataModule(limit=0),
        "not trainable": lambda: from_bundle(weights).configure_optimizers(),
    }
    for message, call in cases.items():
        with pytest.raises(ElbaError, match=message):
            call()
    assert not Path("mine").exists()
