"""What feeds a training: cached features, workers, and mixed precision."""

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from tiny import RECIPES, flags_of, training

from elba_pl.cli.main import main
from elba_pl.contracts.timeline import dialogue_of
from elba_pl.learning.module import LearnedModule
from elba_pl.paper_agent.actioner.et.module import FeatureCache
from elba_pl.paper_agent.actioner.et.network import FrozenResNet
from elba_pl.paper_agent.curves import SuccessRateCurves
from elba_pl.paper_agent.evaluator.examples import hidden_state
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.paper_agent.module_configs import ScorerConfig
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.job import Sources, build
from elba_pl.training.training import Training


@pytest.fixture
def resnet_config(tmp_path):
    torch.manual_seed(0)
    shape = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[8, 8, 8, 16], depths=[1] * 4)
    transformers.ResNetModel(shape).save_pretrained(tmp_path / "resnet")
    model = {"visual_encoder": "resnet", "resnet_base": str(tmp_path / "resnet")}
    return training("literal_weights", actioner={"model": model})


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
    data = build("actioner", Sources(corpus, training("weights"), Bundle(tmp_path))).data
    alone = list(data.train_dataloader())
    monkeypatch.setattr("elba_pl.learning.data._workers", lambda: 2)
    assert (loader := data.train_dataloader()).num_workers == 2
    for ours, theirs in zip(alone, loader, strict=True):
        assert ours.lines == theirs.lines and torch.equal(ours.frames, theirs.frames)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.slow
def test_all_modules_train_in_mixed_precision(data, tmp_path, monkeypatch, recipe):
    step, was_autocast = LearnedModule.training_step, []

    def watched(module, *arguments):
        was_autocast.append(torch.is_autocast_enabled(module.device.type))
        return step(module, *arguments)

    monkeypatch.setattr(LearnedModule, "training_step", watched)
    flags = [*flags_of(recipe), "--data", str(data), "--out", str(tmp_path)]
    names = training(recipe).modules
    flags += [f"--{name}.schedule.sample_steps=4" for name in names]
    assert main(["train", "all", *flags, "--precision", "bf16-mixed"]) == 0
    assert len(was_autocast) >= 4 * len(names) and all(was_autocast)
    for name in names:
        for tensor in load_file(tmp_path / name / "model.safetensors").values():
            assert tensor.dtype in (torch.float32, torch.int64) and tensor.isfinite().all()
