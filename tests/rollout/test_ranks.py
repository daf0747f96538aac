"""Evaluation on several CPU ranks, against one process."""

import signal
import socket
import time
from pathlib import Path

import psutil
import pytest
from forks import launch, status

import elba_pl
from elba_pl.cli.main import main
from elba_pl.rollout.source import shard

pytestmark = pytest.mark.slow


@pytest.fixture
def command(data, weights):
    def make(out, limit, steps=8):
        flags = {"data": data, "weights": weights, "out": out, "preset": "tiny", "limit": limit}
        flags |= {"split": "train", "max_traj_steps": steps, "precision": "64-true"}
        return ["eval", "--cache=memory", *(f"--{key}={value}" for key, value in flags.items())]

    return make


def results(folder):
    files = sorted(path for path in folder.glob("*.json*") if path.name != "timing.json")
    return {path.name: path.read_bytes() for path in files}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def test_2_episodes_on_3_ranks_that_srun_started(command, tmp_path):
    job = {"SLURM_NTASKS": "3", "SLURM_STEP_NUM_TASKS": "3", "SLURM_NTASKS_PER_NODE": "3"}
    job |= {"SLURM_NNODES": "1", "SLURM_NODEID": "0"}
    job |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
    words, said = command(tmp_path / "ranks", 2), tmp_path / "said"
    tasks = [
        launch("elba_pl", *words, output=said, SLURM_PROCID=rank, SLURM_LOCALID=rank, **job)
        for rank in "012"
    ]
    assert [*map(status, tasks)] == [0, 0, 0] and said.read_bytes().count(b"SR [TLW]") == 1
    assert main(command(tmp_path / "alone", 2)) == 0
    assert results(tmp_path / "ranks") == results(tmp_path / "alone")


def test_7_episodes_on_2_ranks_on_two_loopback_nodes(command, tmp_path):
    torchrun = ["torch.distributed.run", "--nnodes=2", "--nproc-per-node=1", "--run-path"]
    torchrun += ["--start-method=fork", "--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    words = Path(elba_pl.__file__).with_name("__main__.py"), *command(tmp_path / "ranks", 7)
    nodes = [launch(*torchrun, f"--node-rank={node}", *words) for node in range(2)]
    assert [*map(status, nodes)] == [0, 0]
    assert main(command(tmp_path / "alone", 7)) == 0
    assert results(tmp_path / "ranks") == results(tmp_path / "alone")


def test_sigterm_ends_every_rank_and_one_process_resumes(command, tmp_path):
    words = [*command(tmp_path / "ranks", 24), "--batch-size=1"]
    run = launch("elba_pl", *words, "--devices=2")
    while not (tmp_path / "ranks/episodes.rank1.jsonl").exists():
        assert run.is_alive()
        time.sleep(0.01)
    others = psutil.Process(run.pid).children()
    run.terminate()
    assert status(run) == 128 + signal.SIGTERM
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
