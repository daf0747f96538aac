"""A torchvision that was built for another torch."""

import runpy
import sys
from importlib import import_module

import pytest

from elba_pl.cli import main, torchvision_build

REMEDY = "-m pip uninstall torchvision"


@pytest.fixture(autouse=True)
def wrong_build(tmp_path, monkeypatch):
    (tmp_path / "torchvision.py").write_text("raise RuntimeError('operator nms does not exist')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "torchvision", raising=False)


def test_a_command_that_meets_it_gives_one_line(monkeypatch, capsys):
    monkeypatch.setitem(main._COMMANDS, ("eval",), lambda _: import_module("torchvision"))
    assert main.main(["eval"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "operator nms does not exist" in line and REMEDY in line


def test_another_error_is_not_blamed_on_it(monkeypatch):
    monkeypatch.setitem(main._COMMANDS, ("eval",), lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        main.main(["eval"])


def test_the_check_after_installing_fails_with_the_remedy():
    with pytest.raises(SystemExit, match=REMEDY):
        runpy.run_path(torchvision_build.__file__, run_name="__main__")
