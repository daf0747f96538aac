"""What feeds a training: cached features, workers, shares of a round, and mixed precision."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from elba_pl.paper_agent.actioner.stream.module import StreamModule
from elba_pl.training.callbacks.success_rate import SuccessRateCurves
from elba_pl.training.jobs import build
from safetensors.torch import load_file

from elba_pl.cli.main import main
from elba_pl.contracts.timeline import dialogue_of
from elba_pl.learning import loaders, ranks
from elba_pl.learning.module import LearnedModule
from elba_pl.paper_agent.actioner.et.features import FeatureCache
from elba_pl.paper_agent.actioner.et.vision import FrozenResNet
from elba_pl.paper_agent.dagger.rounds import Rounds
from elba_pl.paper_agent.evaluator.config import ScorerConfig
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.paper_agent.evaluator.pairs import hidden_state
from elba_pl.settings.presets import configure
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.config import TrainConfig
from elba_pl.training.job import Sources
from elba_pl.training.training import Training


@pytest.fixture
def resnet_config(tmp_path):
    torch.manual_seed(0)
    shape = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8, 8, 8, 16], depths=[1] * 4)
    transformers.ResNetModel(shape).save_pretrained(tmp_path / "resnet")
    model = {"visual_encoder": "resnet", "resnet_base": str(tmp_path / "resnet")}
    return configure(TrainConfig, "tiny", actioner={"model": model})


@pytest.mark.slow
def test_a_frozen_resnet_sees_each_frame_once(corpus, resnet_config, tmp_path, monkeypatch):
    seen, forward = [], FrozenResNet.forward
    monkeypatch.setattr(
        FrozenResNet, "forward", lambda self, x: seen.append(len(x)) or forward(self, x)
    )
    # Rollouts see new frames.
    monkeypatch.setattr(SuccessRateCurves, "on_validation_epoch_end", lambda *_: None)
    Training(corpus, resnet_config, Bundle(tmp_path / "bundle")).train("evaluator")
    frames = corpus.frames("train", 32)
    games = {e.game_id for s in ("train", "divided_val_seen") for e in corpus.edh_instances(s)}
    once = sum(len(np.load(frames.path(game), mmap_mode="r")) for game in games)
    assert sum(seen) == once
    Training(corpus, resnet_config, Bundle(tmp_path / "second")).train("actioner")
    assert sum(seen) == once


def test_cached_features_are_those_of_these_weights(corpus, resnet_config, tmp_path):
    module, data, *_ = build("actioner", Sources(corpus, resnet_config, Bundle(tmp_path)))
    frames, encoder = corpus.frames("train", 32), module.eval().network.visual
    features, spans = FeatureCache(frames, encoder), data.train_examples[:3]
    cached, plain = data.collate(spans), data.collate([s._replace(frames=frames) for s in spans])
    assert cached.frames.shape[1:] == (4, 1, 1) and cached.frames.std(0).max() > 1e-3
    torch.testing.assert_close(module(cached), module(plain))
    instance = corpus.edh_instances("train")[1]
    past = [record.action_name for record in instance.driver_action_history]
    moment = instance.game_id, dialogue_of(instance.history), past
    torch.testing.assert_close(
        *(hidden_state(module.actioner, source, *moment) for source in (features, frames))
    )
    next(encoder.parameters()).add_(1)
    assert FeatureCache(frames, encoder).folder != features.folder


def test_a_frozen_distilbert_reads_each_text_once(tmp_path):
    source = PairScorer(ScorerConfig(base="random"), 4)
    source.bert.save_pretrained(tmp_path)
    source.tokenizer.save_pretrained(tmp_path)
    scorer, read = PairScorer(ScorerConfig(str(tmp_path), trained_layers=0, head_width=8), 4), []
    scorer.bert.register_forward_hook(lambda _, __, out: read.append(len(out.last_hidden_state)))
    for _ in range(2):
        scorer.embed_pairs([("mug", "left"), ("mug", None), ("mug", "left")]).sum().backward()
    assert sum(read) == 2


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
@pytest.mark.slow
def test_workers_change_no_batch(corpus, tmp_path, monkeypatch):
    data = build(
        "actioner", Sources(corpus, configure(TrainConfig, "tiny-stream"), Bundle(tmp_path))
    ).data
    alone = list(data.train_dataloader())
    monkeypatch.setattr(loaders, "_workers", lambda: 2)
    assert (loader := data.train_dataloader()).num_workers == 2
    for ours, theirs in zip(alone, loader, strict=True):
        assert ours.lines == theirs.lines and torch.equal(ours.views, theirs.views)


def test_three_ranks_play_each_task_of_a_round_once(corpus, tmp_path, monkeypatch):
    config = configure(TrainConfig, "tiny-stream").actioner
    dagger = replace(config.dagger, demonstrations=7, synthetic_share=0.4, max_steps=3)
    module = StreamModule(replace(config, dagger=dagger))

    def play(rank, size):
        monkeypatch.setattr(ranks, "rank", lambda: rank)
        monkeypatch.setattr(ranks, "world_size", lambda: size)
        monkeypatch.setattr(ranks, "gather", lambda value: [value])
        played = Rounds([corpus, corpus], module, tmp_path)._play(0)
        return [(each.opening, [(s.view, s.action) for s in each.steps]) for each in played]

    parts = [play(rank, 3) for rank in range(3)]
    assert [len(part) for part in parts] == [2, 2, 3]
    assert sum(parts, []) == play(0, 1)


@pytest.mark.parametrize("preset", ["tiny", "tiny-stream"])
@pytest.mark.slow
def test_all_modules_train_in_mixed_precision(data, tmp_path, monkeypatch, preset):
    step, was_autocast = LearnedModule.training_step, []

    def watched(module, *arguments):
        was_autocast.append(torch.is_autocast_enabled(module.device.type))
        return step(module, *arguments)

    monkeypatch.setattr(LearnedModule, "training_step", watched)
    flags = ["--preset", preset, "--data", str(data), "--out", str(tmp_path)]
    flags += ["--planner.schedule.sample_steps", "4", "--precision", "bf16-mixed"]
    assert main(["train", "all", *flags]) == 0
    names = configure(TrainConfig, preset).modules
    assert len(was_autocast) >= 4 * len(names) and all(was_autocast)
    for name in names:
        for tensor in load_file(tmp_path / name / "model.safetensors").values():
            assert tensor.dtype in (torch.float32, torch.int64) and tensor.isfinite().all()
