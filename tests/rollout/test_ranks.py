"""Evaluation on several CPU ranks, against one process."""

import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from elba_pl.cli.main import main
from elba_pl.rollout.source import shard

pytestmark = pytest.mark.slow

ENVIRONMENT = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def command(data, weights):
    def make(out, limit, steps=8):
        flags = {"data": data, "weights": weights, "out": out, "preset": "tiny", "limit": limit}
        flags |= {"split": "train", "max_traj_steps": steps, "precision": "64-true"}
        return ["eval", "--cache=memory", *(f"--{key}={value}" for key, value in flags.items())]

    return make


def launch(*words):
    return subprocess.Popen(
        [sys.executable, "-m", *words], env=os.environ | ENVIRONMENT, stdout=subprocess.PIPE
    )


def results(folder):
    files = sorted(path for path in folder.glob("*.json*") if path.name != "timing.json")
    return {path.name: path.read_bytes() for path in files}


def test_2_episodes_on_3_ranks(command, tmp_path):
    said, _ = (
        run := launch("elba_pl", *command(tmp_path / "ranks", 2), "--devices=3")
    ).communicate(timeout=600)
    assert run.returncode == 0 and said.count(b"SR [TLW]") == 1
    assert main(command(tmp_path / "alone", 2)) == 0
    assert results(tmp_path / "ranks") == results(tmp_path / "alone")


def test_7_episodes_on_2_ranks_on_two_loopback_nodes(command, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = ["torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    nodes = [
        launch(*torchrun, f"--node-rank={node}", "-m", "elba_pl", *command(tmp_path / "ranks", 7))
        for node in range(2)
    ]
    assert [node.communicate(timeout=600) and node.returncode for node in nodes] == [0, 0]
    assert main(command(tmp_path / "alone", 7)) == 0
    assert results(tmp_path / "ranks") == results(tmp_path / "alone")


def test_sigterm_ends_every_rank_and_one_process_resumes(command, tmp_path):
    words = [*command(tmp_path / "ranks", 24), "--batch-size=1"]
    run = launch("elba_pl", *words, "--devices=2")
    while not (tmp_path / "ranks/episodes.rank1.jsonl").exists():
        assert run.poll() is None
        time.sleep(0.01)
    others = psutil.Process(run.pid).children()
    run.terminate()
    run.communicate(timeout=120)
    assert run.returncode == 128 + signal.SIGTERM
    _, alive = psutil.wait_procs(others, timeout=5)
    assert others and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    assert main(words) == 0 and main(command(tmp_path / "alone", 24)) == 0
    assert results(tmp_path / "ranks") == results(tmp_path / "alone")


@pytest.mark.parametrize("ranks", [1, 2, 5, 40])
def test_shards_hold_each_episode_once_and_keep_games_together(corpus, ranks):
    instances = corpus.instances("train").instances
    shards = [shard(instances, rank, ranks) for rank in range(ranks)]
    assert sorted(e.instance_id for s in shards for e in s) == [e.instance_id for e in instances]
    games = [{each.game_id for each in own} for own in shards]
    assert sum(map(len, games)) == len(set().union(*games))


def test_nodes_without_a_launcher_are_refused(command, tmp_path, capsys):
    assert main([*command(tmp_path, 1), "--nodes=2"]) == 2
    assert "torchrun or srun" in capsys.readouterr().err
