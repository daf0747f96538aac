"""A user's parts that misbehave: what they return, what they raise, and what they may reach."""

import copy
import logging
import os
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
import torch
from playing import SPLIT

import elba_pl
from elba_pl import Answer, ElbaError, Inquiry, Move, Question
from elba_pl.agent.outside import OutsideConfusion, OutsideGenerator, OutsidePlanner, OutsidePolicy
from elba_pl.cli.main import main
from elba_pl.contracts.agent import Account, Consultation, Crash, Fault
from elba_pl.contracts.goals import Goal, TaskCall
from elba_pl.contracts.questions import Candidate
from elba_pl.evaluation.outside.agent import OutsideAgent
from elba_pl.evaluation.outside.answerer import OutsideAnswerer
from elba_pl.language.questions import APPEARANCE, DIRECTION, LOCATION, WHAT_NEXT
from elba_pl.paper_agent.agent import ELBAAgent
from elba_pl.rollout.engine import MAX_INQUIRIES
from elba_pl.sim.thor.unity import SimulatorError
from elba_pl.storage.errors import PartError
from elba_pl.storage.plugins import given
from elba_pl.teach.lexicon import base_type

WHERE = LOCATION.question("Mug")
ONE_ROW = SimpleNamespace(hidden=[0])
ONE_VIEW = {0: SimpleNamespace(frame=None)}
CALLS = {
    "measure": lambda spec: OutsideConfusion(spec).measure(ONE_ROW),
    "plan": lambda spec: OutsidePlanner(spec).plan([None]),
    "doubt": lambda spec: OutsidePlanner(spec).doubt(None),
    "generate": lambda spec: OutsideGenerator(spec).generate([None]),
    "answer": lambda spec: OutsideAnswerer(spec).answer(WHERE, None),
    "act": lambda spec: OutsideAgent(spec, 8).act(ONE_VIEW),
    "resume": lambda spec: OutsideAgent(spec, 8).resume({0: [None]}),
    "trace": lambda spec: OutsideAgent(spec, 8).trace(0),
    "first_plan": lambda spec: OutsideAgent(spec, 8).first_plan(0),
    "account": lambda spec: OutsideAgent(spec, 8).account(0),
    "end": lambda spec: OutsideAgent(spec, 8).end(0),
}


@pytest.fixture
def part():
    """Return a function that names a part with every method, some of them as given."""
    with ExitStack() as stack:

        def name(**methods):
            blank = dict.fromkeys([*CALLS, "begin", "is_high", "has_fallen", "should_keep"], print)
            return stack.enter_context(given(SimpleNamespace(**blank | methods)))

        yield name


@pytest.fixture
def said(caplog, monkeypatch):
    """The package's log, which an earlier command may have taken from pytest."""
    monkeypatch.setattr(logging.getLogger("elba_pl"), "handlers", [])
    monkeypatch.setattr(logging.getLogger("elba_pl"), "propagate", True)
    return caplog


@pytest.fixture
def run(data, tmp_path):
    def play(agent, **settings):
        small = {"data": data, "split": SPLIT, "limit": 3, "max_traj_steps": 2}
        return elba_pl.evaluate(agent=agent, out=tmp_path / "run", **small | settings)

    return play


@pytest.mark.parametrize(
    ("method", "value", "plain"),
    [
        ("measure", [{"a": np.float32(0.5), "b": torch.tensor(2)}], [{"a": 0.5, "b": 2.0}]),
        ("measure", [{"a": np.float64(0.5), "b": np.True_}], [{"a": 0.5, "b": 1.0}]),
        ("plan", np.array([["pickup mug"]]), [("pickup mug",)]),
        ("doubt", torch.tensor(0.25), 0.25),
        ("answer", Answer(np.str_("Here."), "my model"), Answer("Here.", "my model")),
        ("act", {0: Move("Open", point=np.array([0.5, 1]))}, {0: Move("Open", point=(0.5, 1.0))}),
        ("trace", {"a": np.ones(2, np.float32)}, {"a": [1.0, 1.0]}),
    ],
)
def test_numpy_and_torch_values_become_pythons(part, method, value, plain):
    assert repr(CALLS[method](part(**{method: lambda *_: value}))) == repr(plain)


@pytest.mark.parametrize(
    ("method", "value", "expected"),
    [
        ("measure", [{"a": float("nan")}], "finite numbers"),
        ("measure", [{"a": torch.tensor(float("inf"))}], "finite numbers"),
        ("measure", [0.5], "a dict"),
        ("measure", [{"a": 1}] * 2, "length 1"),
        ("plan", ["open fridge"], "a tuple of sub-goals"),
        ("doubt", 50, "from 0 to 1"),
        ("generate", [None], "a string"),
        ("answer", "Behind you.", "an Answer"),
        ("answer", Answer(None, "scene"), "two strings"),
        ("answer", Answer("\udcff", "scene"), "two strings"),
        ("act", {0: Move("Open", "fridge")}, "OBJECT_CLASSES"),
        ("act", {0: Move("Open", point=(float("nan"), 0))}, "fractions"),
        ("act", {0: Move(3)}, "elba_pl.Action"),
        ("act", {0: "Stop"}, "a Move"),
        ("act", {0: Inquiry(("Where?",), False)}, "Question"),
        ("act", [Move("Stop")], "the slots"),
        ("resume", {}, "the slots"),
        ("trace", {"a": [float("nan")]}, "finite"),
        ("first_plan", "open fridge", "a tuple of sub-goals"),
        ("account", Account(Goal(), [], [("Mug", "bored")]), "an Account"),
        ("account", Account(Goal(task=TaskCall(110)), [], []), "takes 3 parameters"),
        ("end", None, "a list"),
        ("end", [Consultation(0, {"a": float("nan")}, [])], "finite"),
    ],
)
def test_a_wrong_value_is_refused_by_name(part, method, value, expected):
    with pytest.raises(ElbaError, match=f"^--.*Namespace: {method} gave .* Expected .*{expected}"):
        CALLS[method](part(**{method: lambda *_: value}))


@pytest.mark.parametrize(
    ("move", "hint"),
    [
        (Move("forward"), "one of Stop, Forward"),
        (Move("Open"), "an object class or a point"),
        (Move("Open", point=(40.0, 20.0)), "off the screen"),
    ],
)
def test_a_move_that_teach_allows_but_that_cannot_be_meant_warns_once(part, said, move, hint):
    agent = OutsideAgent(part(act=lambda _: {0: move}), 8)
    assert agent.act(ONE_VIEW) == agent.act(ONE_VIEW) == {0: move}
    assert said.text.count(hint) == 1


class Keyed:
    def __init__(self, **arguments):
        if "file" in arguments:
            Path(arguments["file"]).read_text()

    def answer(self, question, scene):
        return None


def test_a_secret_among_the_arguments_is_pointed_out_and_not_repeated(said):
    with given(Keyed) as path:
        OutsideAnswerer({"class_path": path, "init_args": {"api_key": "s3", "eos_token": "."}})
    assert "If api_key is a secret" in said.text
    assert "s3" not in said.text and "eos_token" not in said.text


def test_an_error_in_a_constructor_names_the_part(tmp_path):
    with given(Keyed) as path, pytest.raises(ElbaError, match="Keyed: .* FileNotFoundError"):
        OutsideAnswerer({"class_path": path, "init_args": {"file": str(tmp_path / "none")}})


def test_an_answerer_sees_the_room_and_cannot_change_it(part, corpus):
    room = corpus.twin_at(SPLIT, corpus.instances(SPLIT).instances[0])
    before = copy.deepcopy(room.objects)
    thing = next(base_type(obj["objectId"]) for obj in room.objects if obj["pickupable"])

    def vandalise(question, scene):
        answer = elba_pl.SceneAnswerer().answer(question, scene)
        scene.objects[0]["position"]["x"] += 1
        scene.objects.pop()
        assert not hasattr(scene, "move")
        return answer

    for question in (kind.question(thing) for kind in (LOCATION, APPEARANCE, DIRECTION)):
        answer = OutsideAnswerer(part(answer=vandalise)).answer(question, room)
        assert answer == elba_pl.SceneAnswerer().answer(question, room)
    assert room.objects == before


def test_a_simulator_that_fails_under_an_answerer_is_not_its_fault(part):
    scene = MagicMock(objects=[{"objectId": "Mug"}], **{"portrait.side_effect": SimulatorError})
    answerer = OutsideAnswerer(part(answer=lambda _, view: view.portrait({"objectId": "Mug"})))
    with pytest.raises(SimulatorError):
        answerer.answer(WHERE, scene)


def test_a_policy_that_raises_costs_only_its_own_slot(part):
    executor = MagicMock()
    executor.episodes = [MagicMock(step=step) for step in (0, 1)]
    executor.move = lambda slots: dict.fromkeys(slots, Move("Forward"))
    policy = OutsidePolicy(part(should_ask=lambda _, step, __: 1 / step < 0))
    confusion = MagicMock(**{"measure.return_value": [{}, {}]})
    executor.intentions.return_value = [Move("Forward")] * 2
    questioner = MagicMock(**{"candidates.return_value": [], "about_goal.return_value": None})
    agent = ELBAAgent(executor, confusion, policy, questioner)
    agent.begin(dict.fromkeys((0, 1)))
    crash = Crash("ZeroDivisionError: division by zero")
    assert agent.act(dict.fromkeys((0, 1))) == {0: crash, 1: Move("Forward")}


class Asker(elba_pl.SilentAgent):
    """Makes one inquiry before each turn, and reports none."""

    def __init__(self, *questions, preview=False):
        self.inquiry, self.heard, self.begun = Inquiry(questions or (WHERE,), preview), [], 0

    def begin(self, briefings):
        self.begun += len(briefings)

    def act(self, frames):
        return dict.fromkeys(frames, self.inquiry)

    def resume(self, answers):
        self.heard += [answer for each in answers.values() for answer in each]
        return dict.fromkeys(answers, Move("Turn Left"))


class Oracle:
    """Gives one answer to everything, but for the error that it raises at its first call."""

    reply = Answer("Over there.", "my model")

    def __init__(self, error=None):
        self.error = error

    def answer(self, question, scene):
        error, self.error = self.error, None
        if error:
            raise error
        return self.reply


@pytest.mark.slow
@pytest.mark.parametrize("preview", [False, True])
def test_the_engine_keeps_the_budget_and_the_record(run, preview):
    agent = Asker(WHERE, WHERE, preview=preview)
    result = run(agent, answerer=Oracle(), budget=3, limit=1)
    assert agent.heard == [Oracle.reply] * 3 + [None]
    assert result.questions == 3
    logged = [(each.step, each.chosen) for each in result.episodes[0].consultations]
    assert logged == [(step, Candidate(WHERE, Oracle.reply)) for step in (0, 0, 1)]


@pytest.mark.slow
def test_no_budget_means_no_plan_even_as_a_preview(run):
    agent = Asker(WHAT_NEXT.question(), preview=True)
    run(agent, answerer="commander", budget=0, limit=1)
    assert agent.heard == [None, None]


@pytest.mark.slow
def test_an_agent_that_reports_some_questions_has_the_rest_added(run):
    class Modest(Asker):
        def end(self, slot):
            return [Consultation(0, {}, [], chosen=Candidate(WHERE, Oracle.reply), kept=True)]

    (episode,) = run(Modest(), answerer=Oracle(), limit=1).episodes
    assert [(each.step, each.kept) for each in episode.consultations] == [(0, True), (1, False)]


@pytest.mark.slow
def test_endless_asking_ends_the_episode(run):
    class Insatiable(Asker):
        def resume(self, answers):
            return self.act(answers)

    (episode,) = run(Insatiable(), budget=2, limit=1).episodes
    assert (episode.ended_by, episode.questions_consulted) == ("error", 2)
    assert f"{MAX_INQUIRIES} inquiries" in episode.error_message


@pytest.mark.slow
@pytest.mark.parametrize("from_the_start", [True, False])
def test_the_goal_is_shown_only_if_the_manifest_says_so(run, from_the_start):
    class Peeker:
        def __init__(self):
            self.knows_goal = from_the_start

        def answer(self, question, scene):
            self.knows_goal = True
            return Answer(str(hasattr(scene, "reference")), "scene")

    result = run(agent := Asker(Question("mine", "Well?", None)), answerer=Peeker, limit=1)
    assert {answer.text for answer in agent.heard} == {str(from_the_start)}
    assert ("the goal" in str(result.metrics["provenance"]["ground_truth"])) == from_the_start


@pytest.mark.slow
@pytest.mark.parametrize(
    "error", [OSError("429"), ElbaError("no"), SystemExit(), KeyError(1), ValueError("\udcff")]
)
def test_whatever_an_answerer_raises_costs_only_its_own_episode(run, error, caplog):
    caplog.set_level("CRITICAL", "elba_pl")  # parallel workers cannot pass on a log with \udcff
    result = run(agent := Asker(), answerer=Oracle(error))
    (crashed,) = (each for each in result.episodes if each.ended_by == "crashed")
    assert crashed.error_message.startswith(type(error).__name__) and not crashed.pred_actions
    assert (agent.begun, result.broken) == (3, 1)


@pytest.mark.slow
def test_an_agent_that_raises_at_an_episodes_end_loses_only_that_one(run):
    class Clumsy(Asker):
        def end(self, slot):
            return [] if slot else 1 / 0

    result = run(agent := Clumsy())
    assert (agent.begun, result.broken) == (3, 1)


def status_of(act, data, out):
    with given(type("Mine", (Asker,), {"act": lambda _, frames: act(frames)})) as agent:
        flags = ["--data", data, "--out", out, "--split", SPLIT, "--limit", 1, "--agent", agent]
        return main(["eval", *map(str, flags)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda _: sys.exit(0), "SystemExit: 0"),
        (lambda _: Path("no such file").read_text(), "FileNotFoundError"),
        (lambda frames: dict.fromkeys(frames, Fault("bad \udcff")), r"bad \\udcff"),
    ],
)
def test_an_agent_that_breaks_gives_metrics_and_status_1(data, tmp_path, act, message):
    assert status_of(act, data, tmp_path) == 1
    assert message in (tmp_path / "metrics.json").read_text()


@pytest.mark.slow
def test_sigterm_does_not_wait_for_a_part(data, tmp_path):
    earlier, went_on = signal.getsignal(signal.SIGTERM), []

    def act(frames):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
        went_on.append(True)

    assert status_of(act, data, tmp_path) == 128 + signal.SIGTERM
    assert not went_on and signal.getsignal(signal.SIGTERM) == earlier


def test_what_a_lazy_part_raises_is_its_own():
    class Lazy:
        def plan(self, briefings):
            raise ConnectionError("no route")
            yield

    with given(Lazy) as path, pytest.raises(PartError, match="no route"):
        OutsidePlanner(path).plan([None])
