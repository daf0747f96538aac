"""A finished run is shown again without its models, but only while nothing has changed."""

import os
import shutil
import subprocess
import sys

import pytest

from elba_pl.cli.main import main

pytestmark = pytest.mark.slow

WITHOUT_TORCH = """import sys
from elba_pl.cli.main import main
assert main(sys.argv[1:]) == 0 and "torch" not in sys.modules"""


@pytest.fixture
def own_data(data, tmp_path):
    return shutil.copytree(data, tmp_path / "data")


def is_only_shown(command, capsys):
    assert main(command) == 0
    return "finished earlier" in capsys.readouterr().err


def curves(out):
    return {path: path.stat().st_mtime_ns for path in out.rglob("*tfevents*")}


def test_an_experiment_is_shown_again_without_torch_and_keeps_its_curves(
    own_data, tmp_path, capsys
):
    (file := tmp_path / "floors.yaml").write_text(
        "format_version: 1\nrows: {Stop: {agent: stop}, Silent: {ask: never}}"
    )
    out = tmp_path / "out"
    command = ["experiment", str(file), f"--data={own_data}", f"--out={out}", "--limit=1"]
    command += ["--max-traj-steps=2"]
    assert main(command) == 0
    table, written = capsys.readouterr().out, curves(out)
    again = [sys.executable, "-c", WITHOUT_TORCH, *command]
    assert subprocess.run(again, stdout=subprocess.PIPE, text=True, check=True).stdout == table
    os.utime(next(own_data.glob("games/*/*")))
    assert not is_only_shown(command, capsys)
    assert len(written) == 2 and curves(out) == written


def test_any_change_is_taken_the_long_way(own_data, weights, tmp_path, capsys):
    bundle, out = shutil.copytree(weights, tmp_path / "weights"), tmp_path / "out"
    command = ["eval", f"--data={own_data}", f"--out={out}", f"--weights={bundle}", "--limit=1"]
    command += ["--preset=tiny", "--ask=never", "--max-traj-steps=2"]
    changes = [
        lambda: None,
        lambda: os.utime(bundle / "actioner" / "model.safetensors"),
        lambda: os.utime(next(own_data.glob("divided_split/*/*"))),
        lambda: (out / "episodes.jsonl").write_text(""),
        lambda: shutil.rmtree(out / "tensorboard"),
        lambda: command.append("--batch-size=3"),
    ]
    for change in changes:
        change()
        assert [is_only_shown(command, capsys) for _ in range(2)] == [False, True]


def test_a_users_class_is_always_looked_at_again(data, tmp_path, capsys):
    command = ["eval", f"--data={data}", f"--out={tmp_path}", "--limit=1"]
    command += ["--agent=outside.Brittle"]
    assert not any(is_only_shown(command, capsys) for _ in range(2))
