"""What only a GPU or a cluster would show, with stand-ins for both."""

import hashlib
import os
import pickle
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from lightning import Trainer
from paths import CHECKOUT
from stand_in import write_program
from submitit.core.utils import UncompletedJobError
from tiny import PAPERS, training
from torch.nn import functional
from torch.nn.modules.module import register_module_forward_hook

from elba_pl.agents import eval_config
from elba_pl.apps.checks.assess import assess_planner
from elba_pl.assembly.models import BuiltAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing
from elba_pl.evaluation.outside import agent as outside_model
from elba_pl.learning import ranks
from elba_pl.learning.config import Schedule
from elba_pl.learning.pretrained import frozen_hash
from elba_pl.paper_agent.actioner.et import inference
from elba_pl.paper_agent.actioner.et.network import EpisodicTransformer, layers_of
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.evaluator.module import EvaluatorData
from elba_pl.paper_agent.evaluator.network import PairScorer
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.module_configs import ScorerConfig
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.supervised import IsolatingEngine
from elba_pl.settings.presets import configure
from elba_pl.storage.errors import Terminated, users_code
from elba_pl.storage.hashing import hash_value
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.job import Sources, build

WITH_X = CHECKOUT / "cluster" / "with-x"
SECOND_GPU = torch.device("cuda", 1)


@pytest.fixture
def on_second_gpu(monkeypatch):
    """As in CUDA, only the thread that chose a device has it as its current one."""
    chooser = threading.current_thread()
    cuda = SimpleNamespace(
        is_available=lambda: True,
        device_count=lambda: 2,
        current_device=lambda: int(threading.current_thread() is chooser),
    )
    monkeypatch.setattr(ranks, "cuda", cuda)
    monkeypatch.setattr(ranks, "default_accelerator", lambda: "cuda")


def test_a_joined_ranks_device_is_the_same_in_every_thread(on_second_gpu, monkeypatch):
    monkeypatch.setattr(os, "environ", {"LOCAL_RANK": "1"})
    monkeypatch.setattr(ranks, "_layout", {})
    monkeypatch.setattr(ranks, "_joined_device", None)
    monkeypatch.setattr(ranks, "Fabric", Mock(return_value=Mock(device=SECOND_GPU)))
    ranks.join(2, 1)
    with ThreadPoolExecutor(1) as threads:
        assert threads.submit(ranks.own_device).result() == SECOND_GPU


def test_the_detector_gets_an_indexed_device(on_second_gpu, tmp_path, monkeypatch):
    monkeypatch.setattr("elba_pl.assembly.models.load_detector", load := Mock())
    (file := tmp_path / "d.pth").touch()
    BuiltAgent(Mock(), Rules(8)).pointing(eval_config({"preset": "paper", "detector": file}))
    load.assert_called_once_with(file, SECOND_GPU)


def test_calibrating_and_assessing_use_the_device_and_precision_of_evaluations(
    corpus, weights, tmp_path, monkeypatch
):
    """A bf16 CPU stands in for the precision, and torch's meta device for a GPU."""
    bundle = shutil.copytree(weights, tmp_path / "bundle")
    config = configure(PaperConfig, "tiny", weights=bundle, limit=1, max_traj_steps=2, cache="none")
    monkeypatch.setattr(PaperModels, "precision", "bf16-mixed")
    models, seen = PaperModels(corpus, config), []
    for work in (lambda *_: models.calibrate(config, [1]), assess_planner):
        with register_module_forward_hook(lambda *_: seen.append(torch.is_autocast_enabled("cpu"))):
            work(config, corpus, models)
        assert any(seen)
        seen.clear()

    monkeypatch.setattr(ranks, "own_device", lambda: torch.device("meta"))
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    monkeypatch.setattr(torch.nn.Module, "to", lambda self, to: seen.append(to.type) or self)
    with models.running(["evaluator"]):
        assert models.ranker() and seen == ["meta"] * 3  # two that were loaded, and a new one
    assert seen[3:] == ["cpu"] * 3


def test_et_attends_without_cudnn_and_leaves_it_on_for_others(monkeypatch):
    attend, had_cudnn = functional.scaled_dot_product_attention, []

    def watched(*arguments):
        had_cudnn.append(torch.backends.cuda.cudnn_sdp_enabled())
        return attend(*arguments)

    for module in (functional, inference):
        monkeypatch.setattr(module, "scaled_dot_product_attention", watched)
    config = training("literal_weights").actioner.model
    network, tokens = EpisodicTransformer(config, 9), torch.zeros(1, 2, config.width)
    layer = layers_of(network.joint_layers)[0]
    with torch.no_grad():
        layer.attend(tokens, layer.memory(tokens), torch.ones(1, 1, 2, dtype=torch.bool))
        readings = inference.read(network, [inference.Past([5, 6], tokens[0], [1])])
        inference.step(network, readings, [1], tokens[0, :1])
    assert had_cudnn == [False] * (1 + 3 * config.layers)
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_a_base_stored_in_bf16_is_loaded_in_fp32(tmp_path):
    source = PairScorer(ScorerConfig(base="random"), 4)
    source.bert.bfloat16().requires_grad_(False).save_pretrained(tmp_path)
    source.tokenizer.save_pretrained(tmp_path)
    scorer = PairScorer(ScorerConfig(str(tmp_path), trained_layers=0, head_width=8), 4)
    assert {weight.dtype for weight in scorer.parameters()} == {torch.float32}
    assert scorer.embed_pairs([("mug", "left")]).isfinite().all()
    assert frozen_hash(source) != frozen_hash(scorer) == frozen_hash(source.float())


def test_the_frozen_hash_is_of_each_weights_bytes_in_row_order():
    weights = [torch.arange(6.0).view(2, 3).T, torch.arange(4.0)[::2], torch.tensor(7.0)]
    network = torch.nn.ParameterList(weights).requires_grad_(False)
    rows = ([0, 3, 1, 4, 2, 5], [0, 2], [7])
    digests = [hashlib.sha256(np.float32(row).tobytes()).hexdigest() for row in rows]
    assert frozen_hash(network) == hash_value(digests)


def data_module(corpus, folder, recipe, name):
    data = build(name, Sources(corpus, training(recipe), Bundle(folder))).data
    data.trainer = Trainer(max_epochs=1, logger=False, enable_checkpointing=False)
    data.trainer.lock = threading.Lock()  # so that it cannot be pickled, as one that runs cannot
    return data


@pytest.mark.parametrize("recipe", PAPERS)
@pytest.mark.parametrize("name", ["actioner", "planner", "generator", "pointer"])
def test_what_a_loader_sends_its_workers_can_be_pickled(corpus, tmp_path, recipe, name):
    data = data_module(corpus, tmp_path, recipe, name)
    for loader in (data.train_dataloader(), data.val_dataloader()):
        parts, collate = pickle.loads(pickle.dumps((loader.dataset, loader.collate_fn)))
        assert repr(collate(parts[0])) == repr(next(iter(loader)))


def test_an_evaluators_collate_function_goes_without_its_data_module():
    data = EvaluatorData(lambda split: Path(split), Schedule())
    assert pickle.loads(pickle.dumps(data.collate)) is EvaluatorData.collate


def test_a_spawned_worker_makes_the_same_batches(corpus, tmp_path, monkeypatch):
    data = data_module(corpus, tmp_path, "weights", "actioner")
    alone = list(data.train_dataloader())
    monkeypatch.setattr("elba_pl.learning.data._workers", lambda: 1)
    loader = data.train_dataloader()
    loader.multiprocessing_context = "spawn"
    for ours, theirs in zip(alone, loader, strict=True):
        assert ours.lines == theirs.lines and torch.equal(ours.frames, theirs.frames)


def test_the_end_of_a_submitit_job_is_no_episodes_crash(corpus):
    def start(group):
        next(iter(group))
        return Mock(**{"tick.side_effect": UncompletedJobError("timed out")})

    with pytest.raises(UncompletedJobError):
        IsolatingEngine(start, corpus.edh_instances("valid_seen")).tick()


@pytest.mark.parametrize("signal", [Terminated, KeyboardInterrupt])
def test_a_signal_that_numba_has_wrapped_still_ends_the_run(corpus, signal):
    def compiled():
        raise SystemError("returned a result with an exception set") from signal()

    def start(group):
        next(iter(group))
        return Mock(tick=compiled)

    with pytest.raises(signal):
        IsolatingEngine(start, corpus.edh_instances("valid_seen")).tick()
    with pytest.raises(signal), users_code():
        compiled()


def test_the_end_of_a_submitit_job_is_no_outside_models_fault(corpus, monkeypatch):
    model = Mock(**{"get_next_action.side_effect": UncompletedJobError("timed out")})
    monkeypatch.setattr(outside_model, "build_plugin", Mock(return_value=model))
    instance, frames = corpus.edh_instances("valid_seen")[0], np.zeros((1, 2, 2, 3), np.uint8)
    agent = outside_model.OutsideModel("some.Model", [instance])
    agent.begin({0: Briefing(instance.instance_id, (), (), frames[:0])})
    with pytest.raises(UncompletedJobError):
        agent.act({0: Observation(frames[0])})


NVIDIA_SMI = """case "$3" in
  "") printf '00000000:0%s:00.0\\n' 1 2 3 ;;
  --id=0) echo 00000000:01:00.0 ;;
  --id=GPU-b) echo 00000000:02:00.0 ;;
  --id=2) echo 00000000:03:00.0 ;;
  *) echo "No devices were found"; exit 6 ;;
esac"""


@pytest.fixture
def with_x(tmp_path, monkeypatch):
    """Three GPUs, whose Xorg notes its bus and reports its process id as its display."""
    write_program(tmp_path / "nvidia-smi", NVIDIA_SMI)
    note = f'grep -o "PCI:[0-9]*" "$4" >> "{tmp_path}/seen"'
    write_program(tmp_path / "Xorg", f"{note}; echo $$ >&3; exec sleep 900")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    for name in ("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"):
        monkeypatch.delenv(name, raising=False)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return lambda script: subprocess.Popen([WITH_X, "bash", "-c", script], text=True, **pipes)


@pytest.mark.parametrize(("visible", "buses"), [("2", "PCI:3"), ("GPU-b,0", "PCI:2 PCI:1")])
def test_with_x_serves_only_the_visible_gpus(with_x, tmp_path, monkeypatch, visible, buses):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    job = with_x("echo $CUDA_DEVICE_ORDER")
    assert (job.communicate()[0], job.returncode) == ("PCI_BUS_ID\n", 0)
    assert (tmp_path / "seen").read_text().split() == buses.split()


@pytest.mark.parametrize("visible", ["", "-1", "0,7"])
def test_with_x_runs_nothing_on_gpus_that_are_not_there(with_x, tmp_path, monkeypatch, visible):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    job = with_x("echo ran")
    out, err = job.communicate()
    assert (out, job.returncode) == ("", 1) and "CUDA_VISIBLE_DEVICES" in err
    assert not (tmp_path / "seen").exists()


def test_with_x_passes_on_a_preemption_and_keeps_the_servers_until_the_end(with_x):
    script = """trap 'echo bypassed' TERM
    trap 'kill -0 ${DISPLAY#:} && echo requeued; exit 7' USR2
    echo ready
    until read -t 0.05; [ $? = 1 ]; do :; done"""  # until its input is closed
    with with_x(script) as job:
        assert job.stdout.readline() == "ready\n"
        job.send_signal(signal.SIGTERM)
        assert job.stdout.readline() == "bypassed\n"
        job.send_signal(signal.SIGUSR2)
        assert job.wait() == 7
        assert job.stdout.read() == "requeued\n"
