import importlib
import re
import subprocess
import sys
import threading

import pytest
from manual import code_in
from outside import Margin, Shrug
from paths import CHECKOUT

import elba_pl
from elba_pl.storage.plugins import fingerprint

PUBLIC = {
    "elba_pl": """Action Answer AskContext ElbaError Inquiry Move Question Result SceneAnswerer
    SilentAgent TextAgent build evaluate save ELBAInferenceModule EpisodeDataModule""".split(),
    "elba_pl.twin": """ACTIONS ASK ASK_ACTIONS ASK_FEATURES OBJECT_CLASSES Action Simulator
    TwinEnv""".split(),
    "elba_pl.cli.teach_model": ["ElbaModel"],
}
NEED_TORCH = ("ELBAInferenceModule", "EpisodeDataModule")
CELL = """
import functools
from dataclasses import dataclass
import elba_pl

TURN = "Turn Left"

@functools.cache
def move():
    return elba_pl.Move(TURN)

class Base(elba_pl.SilentAgent):
    def begin(self, briefings):
        super().__init__()

@dataclass
class Mine(Base):
    pace: int = 1

    @property
    def frame_size(self):
        return 8

    @staticmethod
    def choose(times=1):
        return move()

    def act(self, frames):
        return {slot: self.choose() for slot in frames}
"""


def run_cell(source):
    """As a notebook does: in a `__main__` that has no file, and so no source to read."""
    exec(source, names := {"__name__": "__main__"})
    return names


@pytest.fixture
def evaluate(data, literal_weights, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small, run = {"data": data, "limit": 2, "max_traj_steps": 4}, elba_pl.evaluate

    def evaluate(**settings):
        is_papers = settings.keys().isdisjoint(("agent", "price"))
        tiny = {"preset": "tiny", "weights": literal_weights} if is_papers else {}
        return run(**small | tiny | settings)

    return evaluate


def test_the_public_names_are_those_that_the_manual_lists():
    page = (CHECKOUT / "docs" / "reference.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[?`(elba_pl[\w.]*)`\S* \| (.*) \|$", page, re.MULTILINE)
    assert {module: re.findall(r"`(\w+)`", names) for module, names in rows} == PUBLIC
    for name, names in PUBLIC.items():
        module = importlib.import_module(name)
        starred = [each for each in names if each not in NEED_TORCH]
        assert getattr(module, "__all__", starred) == starred
        assert all(hasattr(module, each) for each in names)
    assert not hasattr(elba_pl, "configure")


def test_importing_is_light():
    script = (
        "import sys, elba_pl; assert 'numpy' not in sys.modules\n"
        "from elba_pl import *; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manuals_examples_run(evaluate, monkeypatch, capsys):
    monkeypatch.setitem(vars(elba_pl), "evaluate", evaluate)
    names = run_cell(code_in("extending.md", "An agent", "An asker", "Replace one part"))
    assert "SR [TLW]" in capsys.readouterr().out
    result, terse, spinner = (names[name] for name in ("result", "terse", "spinner"))
    assert result.broken == terse.broken == spinner.broken == names["careful"].broken == 0
    assert all(list(episode.confusion_trace) == ["margin"] for episode in result.episodes)
    answers = [c.answer for e in terse.episodes for log in e.consultations for c in log.candidates]
    assert {len(a.text.split()) for a in answers if a.source == "scene"} == {3}
    assert spinner.episodes[0].pred_actions == [("Turn Left", None)] * 20


def test_the_manual_explains_a_failure(evaluate, monkeypatch):
    monkeypatch.setitem(vars(elba_pl), "evaluate", evaluate)
    failed = run_cell(code_in("evaluation.md", "Explain a failure"))["failed"]
    assert len(failed) and failed["cause"].notna().all() and all(failed["unmet"])


def test_a_part_is_a_path_a_class_or_an_object(evaluate):
    arguments = {"threshold": 2.0}  # always confused
    results = [
        evaluate(confusion=part, answerer=Shrug)
        for part in (
            {"class_path": "outside.Margin", "init_args": arguments},
            {"class_path": Margin, "init_args": arguments},
            Margin(**arguments),
        )
    ]
    assert results[0].episodes == results[1].episodes == results[2].episodes
    assert results[0].questions == sum(e.questions_consulted for e in results[0].episodes) / 2 > 0
    assert evaluate(confusion=Margin(0.0), answerer=Shrug).questions == 0


def test_an_edited_class_does_not_reuse_the_old_run(evaluate):
    cells = (CELL, CELL, CELL.replace("Left", "Right"))
    first, again, edited = (evaluate(agent=run_cell(cell)["Mine"]) for cell in cells)
    assert first.folder == again.folder != edited.folder
    assert [r.episodes[0].pred_actions[0][0] for r in (first, edited)] == [
        "Turn Left",
        "Turn Right",
    ]
    with pytest.raises(elba_pl.ElbaError, match="differs in class_sources.agent"):
        evaluate(agent=run_cell(cells[2])["Mine"], out=first.folder)


def test_an_agent_that_raises_is_counted_as_broken(evaluate):
    result = evaluate(agent=run_cell(CELL.replace("return move()", "return 1 / 0"))["Mine"])
    assert (result.broken, result.success_rate) == (2, 0)
    assert "ZeroDivisionError" in result.episodes[0].error_message


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Move(TURN)", "Move(TURN, 'Mug')"),
        ("super().__init__()", "pass"),
        ("int = 1", "int = 2"),
        ("return 8", "return 9"),
        ("times=1", "times=2"),
        ("in frames}", "in sorted(frames)}"),
    ],
)
def test_any_edit_changes_the_fingerprint(old, new):
    cells = (CELL, f"\n\n{CELL}\nunused = 1", CELL.replace(old, new))
    first, moved, edited = (fingerprint(run_cell(cell)["Mine"], "__main__") for cell in cells)
    assert first == moved != edited


def test_a_script_has_one_fingerprint_in_every_process():
    script = f"{CELL}\nfrom elba_pl.storage.plugins import *\nprint(fingerprint(Mine(), ''))"
    assert len({subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)}) == 1


def test_closures_count_and_what_cannot_be_described_is_always_new():
    def made_with(value):
        return type("Local", (), {"__module__": "here", "get": lambda self: value})

    lock = threading.Lock()
    prints = [fingerprint(made_with(value), "here") for value in (1, 1, 2, lock, lock)]
    assert prints[0] == prints[1]
    assert len(set(prints)) == 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"limt": 1}, "Did you mean 'limit'"),
        ({"preset": "huge"}, "no preset 'huge'"),
        ({"data": "nowhere"}, "no such folder"),
        ({"devices": 2}, "one process"),
        ({"answerer": Margin}, "lacks answer"),
        ({"answerer": {"class_path": Shrug, "init_args": {"reply": object()}}}, "plain values"),
    ],
)
def test_a_mistake_raises_an_elba_error(evaluate, settings, message):
    with pytest.raises(elba_pl.ElbaError, match=message):
        evaluate(**settings)
