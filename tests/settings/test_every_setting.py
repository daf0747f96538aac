"""Under each agent, a setting that is changed is either refused or read.

A run is played in each of some situations, while the reads of its config are recorded. Every other
setting, of any agent, is then changed in that situation. That a read has the right effect is for
each part's own tests to show.
"""

import sys
from contextlib import ExitStack
from itertools import count
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from mock_llm import mock_llm

from elba_pl.agents import EVAL_CONFIGS, eval_config
from elba_pl.cli.model_commands import start
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import Settings

pytestmark = pytest.mark.slow

HINTS = {name: get_type_hints(kind)[name] for kind in EVAL_CONFIGS for name in kind.traits()}
CHOOSERS = {"preset", "agent"}  # which `eval_config` reads, to make the config
# Functions that only check, copy or record a config. What they read has no effect on an episode.
BOOKKEEPING = """__post_init__ __eq__ __hash__ unread refuse_unread _refuse plugins amend replace
values_in of identity_of circumstances""".split()
OTHER_VALUES = {
    "answerer": "outside.Shrug",
    "confusion": "outside.Margin",
    "evaluator": "outside.Brief",
    "generator": "outside.Parrot",
    "planner": "outside.EmptyPlanner",
    "policy": "outside.Eager",
    "llm_url": "http://127.0.0.1:9/v1",
    "thor": {"attempts": 2},
    "precision": "64-true",
    "pointer": "masks",
    "tamper": "blank",
    "track": True,
}
EAGER = {"action_threshold": -1, "planner": "outside.MugFetcher"}
TOLD = {"answerer": "goal", "choice": "random"}
SITUATIONS = {
    "listening": ("weights", {"action_threshold": -1}),
    "listening, gradient": ("weights", {"ask": "gradient", "gradient_threshold": -1}),
    "listening, by the clock": ("weights", {"ask": "fixed", "interval": 1, "qa": "oracle"}),
    "listening, by chance": ("weights", EAGER | {"choice": "random", "answerer": "outside.Shrug"}),
    "listening, told": ("weights", EAGER | {"answerer": "goal", "pointer": "learned"}),
    "listening, silent": ("weights", {"ask": "never"}),
    "literal": ("literal_weights", EAGER),
    "stream, silent": ("stream_weights", {"ask": "never"}),
    "goal": ("goal_weights", {}),
    "goal, told": ("goal_weights", {"answerer": "goal", "ask": "always", "perception": "noisy"}),
    "goal, entropy": ("goal_weights", TOLD | {"goal_entropy": -1}),
    "goal, gradient": ("goal_weights", TOLD | {"ask": "gradient", "goal_gradient": -1}),
    "goal, by the clock": ("goal_weights", TOLD | {"ask": "fixed", "interval": 1, "reader": "llm"}),
    "goal, silent": ("goal_weights", {"ask": "never", "planner": "goal"}),
    "baseline": (None, {"agent": "random"}),
    "pixels": (None, {"agent": "outside.MugGrabber"}),
    "TEACh's model": (None, {"agent": "outside.StoppingTeachModel"}),
    "text": (None, {"agent": "react", "answerer": "goal"}),
}


def other_value(name, config):
    hint, usual = HINTS[name], getattr(config, name, None)
    if name in OTHER_VALUES:
        return OTHER_VALUES[name]
    if get_origin(hint) is Literal:
        return next(value for value in get_args(hint) if value != usual)
    kinds = {hint, *get_args(hint)}
    if bool in kinds:
        return not usual
    return 0.25 if float in kinds else (usual or 0) + 1 if int in kinds else "another"


def settings_read_by(config):
    """Play as `elba eval` does."""
    read = set()

    def spy(self, name):
        if name in HINTS and name not in read:
            frame = sys._getframe()
            while frame and frame.f_code.co_name not in BOOKKEEPING:
                frame = frame.f_back
            read.update(() if frame else [name])
        return object.__getattribute__(self, name)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Settings, "__getattribute__", spy, raising=False)
        start(config)
        assert not evaluate(config)["broken"]
    return read


@pytest.fixture
def ignored_in(request, data, tmp_path):
    """Return a function that lists the settings that a situation accepts and does not read."""
    folders = (tmp_path / str(number) for number in count())

    def walk(situation):
        bundle, given = SITUATIONS[situation]
        given = {"data": data, "limit": 2, "max_traj_steps": 3} | given
        if bundle:
            preset = "tiny-stream" if bundle == "goal_weights" else "tiny"
            given |= {"preset": preset, "weights": request.getfixturevalue(bundle)}
        if "llm" in given.values() or "react" in given.values():
            pytest.importorskip("openai")
            given |= stack.enter_context(mock_llm(lambda _: "Action: ask What next?")).settings
        usual = eval_config(given | {"out": next(folders)})
        for name in sorted(HINTS.keys() - CHOOSERS - settings_read_by(usual)):
            try:
                value = other_value(name, usual)
                config = eval_config(given | {name: value, "out": next(folders)})
                if not usual.asks and name in usual.asking_settings():
                    # `--ask never` silences an agent whatever these say, and it is the same run.
                    assert getattr(config, name) == getattr(usual, name)
                elif name not in settings_read_by(config):
                    yield name
            except ElbaError as refusal:
                assert name.replace("_", "-") in str(refusal) or "--preset" in str(refusal)

    with ExitStack() as stack:
        yield lambda situation: list(walk(situation))


@pytest.mark.parametrize("situation", SITUATIONS)
def test_no_setting_is_accepted_and_ignored(ignored_in, situation):
    assert ignored_in(situation) == []


def test_the_walk_finds_a_setting_that_lacks_its_need(ignored_in, monkeypatch):
    monkeypatch.delitem(PaperConfig.traits()["top_k"], "needs")
    assert ignored_in("listening, by chance") == ["top_k"]
