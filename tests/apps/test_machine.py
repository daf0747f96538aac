"""`elba doctor`, `elba fetch models` and the cluster's scripts, on programs of the test's own."""

import os
import subprocess

import psutil
import pytest
from paths import CHECKOUT
from stand_in import StandIn, write_program

from elba_pl.cli.main import main
from elba_pl.paper_agent.planner.t5.module import PlannerModule

CLUSTER = CHECKOUT / "cluster"


def findings(capsys, *flags):
    assert main(["doctor", "--preset", "tiny", *map(str, flags)]) == 0
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]


def test_doctor_gives_a_remedy_for_each_lack(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TEACH_AI2THOR_BASE_DIR", str(tmp_path))
    for name in ("DISPLAY", "ELBA_DISPLAYS"):
        monkeypatch.delenv(name, raising=False)
    lines = findings(capsys, "--data", tmp_path, "--weights", tmp_path)
    remedies = {
        "Unity build": "elba fetch unity",
        "renderer": "cluster/with-x",
        "games": "--archives games",
        "images": "--archives images",
        "weights": "--archives weights",
        "bundle": "elba train --out",
    }
    for subject, remedy in remedies.items():
        assert any(line.startswith(f"LACKS {subject}") and remedy in line for line in lines)
    assert "The twin on TEACh's games: lacks games" in lines
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("screen", "verdict"),
    [
        ("GLX dimensions: 1024x1024", "ready"),
        ("GLX dimensions: 1024x768", "lacks renderer"),
        ("dimensions: 1024x1024", "lacks renderer"),
    ],
)
def test_doctor_tries_the_display(data, tmp_path, monkeypatch, capsys, screen, verdict):
    stand_in = StandIn(tmp_path, data, monkeypatch)
    write_program(tmp_path / "bin/xdpyinfo", f"echo {screen}")
    lines = findings(capsys, "--data", data, "--thor.executable", stand_in.program)
    assert f"AI2-THOR: {verdict}" in lines
    assert any("not comparable" in line for line in lines) and not stand_in.launches


@pytest.mark.slow
def test_fetching_loads_each_model_that_training_would(tmp_path, capsys):
    base = PlannerModule({"model": {"base": "random", "lora_rank": 0}}).network
    base.tokenizer.save_pretrained(tmp_path)
    base.t5.config.save_pretrained(tmp_path)
    command = ["fetch", "models", "--preset", "tiny", "--generator.model.base", str(tmp_path)]
    assert main(command) == 2
    base.t5.save_pretrained(tmp_path)
    assert main(command) == 0
    assert f"HF_HUB_OFFLINE=1: {tmp_path}" in capsys.readouterr().err


@pytest.fixture
def with_x(tmp_path):
    """Two GPUs, whose Xorg reports its process id as its display."""
    write_program(tmp_path / "nvidia-smi", "echo 00000000:3B:00.0; echo 00000001:AF:01.0")
    write_program(
        tmp_path / "Xorg", f'grep BusID "$4" >> "{tmp_path}/seen"; echo $$ >&3; exec sleep 900'
    )
    environment = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    environment.pop("CUDA_VISIBLE_DEVICES", None)
    return lambda script: subprocess.Popen(
        [CLUSTER / "with-x", "sh", "-c", script], env=environment, text=True, stdout=subprocess.PIPE
    )


@pytest.mark.parametrize(("rest", "status"), [("exit 3", 3), ("exec sleep 900", 143)])
def test_with_x_starts_a_server_on_each_gpu_and_leaves_none(with_x, tmp_path, rest, status):
    with with_x(f"echo $ELBA_DISPLAYS,:$$; {rest}") as job:
        pids = [int(name[1:]) for name in job.stdout.readline().split(",")]
        if status == 143:
            job.terminate()
    assert (job.returncode, len(pids)) == (status, 3)
    assert (tmp_path / "seen").read_text().split()[1::2] == ['"PCI:59@0:0:0"', '"PCI:175@1:1:0"']
    assert not any(map(psutil.pid_exists, pids))


def test_with_x_runs_nothing_if_a_server_does_not_start(with_x, tmp_path):
    write_program(tmp_path / "Xorg", "exit 1")
    job = with_x("echo ran")
    assert (job.communicate()[0], job.returncode) == ("", 1)
