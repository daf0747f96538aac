"""Training on two CPU ranks, against one process."""

import shutil

import forks
import pytest
import torch
import two_ranks
from lightning import Trainer
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import PAPERS_MODULES

from elba_pl.paper_agent.calibration import read_calibration
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.job import Sources, build
from elba_pl.training.training import train

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def out(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two ranks")
    assert forks.status(forks.launch(two_ranks.__file__, data, folder)) == 0
    return folder


@pytest.fixture(scope="module")
def found(out):
    return [torch.load(out / f"{rank}.pt") for rank in range(2)]


def curves(folder):
    events = EventAccumulator(str(folder / "tensorboard")).Reload()
    return {tag: [p.value for p in events.Scalars(tag)] for tag in events.Tags()["scalars"]}


def test_loss_and_gradients_are_those_of_the_joined_batch(data, out, found):
    alone = two_ranks.first_gradients(data, out / two_ranks.LITERAL)
    assert alone["Evaluator"]["network.bert.embeddings.word_embeddings.weight"].abs().max() > 1e-3
    for rank in found:
        torch.testing.assert_close(rank["gradients"], alone, atol=1e-5, rtol=1e-4)


def test_the_ranks_divide_the_batches_of_one_process(data, out, found):
    whole = [batch for batch in two_ranks.batches(data, out) if len(batch) > 1]
    first, second = (rank["batches"] for rank in found)
    assert [len(a) + len(b) for a, b in zip(first, second, strict=True)] == [5] * 4
    assert [sorted(a + b) for a, b in zip(first, second, strict=True)][: len(whole)] == [
        sorted(batch) for batch in whole
    ]
    assert len(set(first[0] + second[0] + first[1] + second[1])) == 10


@pytest.mark.parametrize(
    ("recipe", "name"),
    [
        *((two_ranks.LITERAL, name) for name in ("planner", "generator", "evaluator")),
        *(("weights", name) for name in ("planner", "evaluator")),
    ],
)
def test_weights_and_curves_are_those_of_one_process(data, out, tmp_path, recipe, name):
    for other in set(PAPERS_MODULES) - {
        name
    }:  # the Evaluator's curves are those of the whole agent
        shutil.copytree(out / recipe / other, tmp_path / other)
    train(two_ranks.settings(recipe, data, tmp_path), [name])
    alone, together = tmp_path / name, out / recipe / name
    torch.testing.assert_close(*(load_file(f / "model.safetensors") for f in (alone, together)))
    torch.testing.assert_close(curves(alone), curves(together), atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("recipe", two_ranks.RECIPES)
def test_an_actioner_validates_as_in_one_process(corpus, data, out, tmp_path, recipe):
    shutil.copytree(out / recipe / "actioner", tmp_path / "actioner")  # for its validation round
    job = build(
        "actioner",
        Sources(
            corpus,
            two_ranks.settings(recipe, data, tmp_path),
            Bundle(tmp_path),
            tmp_path / "actioner" / "rounds",
        ),
    )
    assert Bundle(out / recipe).fill("actioner", job.module.network)
    trainer = Trainer(
        accelerator="cpu",
        precision="64-true",
        default_root_dir=tmp_path,
    )
    (alone,) = trainer.validate(job.module, datamodule=job.data, verbose=False)
    assert {"val/loss", "val/sr", "val/action_accuracy"} <= alone.keys()
    together = curves(out / recipe / "actioner")
    assert {tag: together[tag][-1] for tag in alone} == pytest.approx(alone, abs=1e-5)


def test_the_first_rank_alone_writes(out, found):
    assert [rank["written"] for rank in found] == [
        [*PAPERS_MODULES, *PAPERS_MODULES, "generator"],
        [],
    ]
    assert len(list(out.glob("*weights/*/tensorboard/events*"))) == 2 * len(PAPERS_MODULES)
    assert read_calibration(Bundle(out / "weights")) and Bundle(out / "command").has("actioner")


def test_an_unused_parameter_stops_nobody(out):
    assert load_file(out / "unused/generator/model.safetensors")["unused"] == 1


@pytest.mark.parametrize(
    ("case", "message"),
    [("nan", "is nan at step 0"), ("other", "differs in"), ("small", "--generator.schedule.batch")],
)
def test_all_ranks_stop_with_the_reason(found, case, message):
    assert all(message in rank[case] for rank in found)
