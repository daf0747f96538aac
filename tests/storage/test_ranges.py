"""Every number of every config has a range."""

import sys
from dataclasses import asdict, is_dataclass
from functools import reduce
from math import inf, nan
from typing import get_args, get_origin, get_type_hints

import pytest

from elba_pl.agents import EVAL_CONFIGS, TRAIN_CONFIGS
from elba_pl.cli.main import main
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.settings.presets import amend
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

THRESHOLDS = ["action_threshold", "object_threshold", "gradient_threshold", "plan_doubt"]
THRESHOLDS += ["goal_entropy", "goal_gradient"]


def numbers(kind, group=""):
    """The dotted name and the type of each numeric setting."""
    for name, hint in get_type_hints(kind).items():
        if is_dataclass(hint):
            yield from numbers(hint, f"{group}{name}.")
        elif {hint, *get_args(hint)} & {int, float}:
            yield group + name, hint


def changed(kind, name, value):
    return amend(kind(), reduce(lambda inner, key: {key: inner}, name.split(".")[::-1], value))


@pytest.mark.parametrize("kind", [*EVAL_CONFIGS, *TRAIN_CONFIGS])
def test_every_number_refuses_nonsense_by_its_flag(kind):
    found = dict(numbers(kind))
    assert len(found) > 20
    for name, hint in found.items():
        bad = [nan, inf, -inf, -1.0] if float in (hint, *get_args(hint)) else [-1]
        if name in THRESHOLDS:
            bad = [nan]
        elif name.endswith("seed"):
            bad = [2**64]
        elif get_origin(hint) is tuple:
            bad = [[0] * len(get_args(hint))]
        for value in bad:
            with pytest.raises(ElbaError, match=rf"^--{name.replace('_', '-')} is .*\. Give .*\.$"):
                changed(kind, name, value)


@pytest.mark.parametrize("name", THRESHOLDS)
@pytest.mark.parametrize("value", [-inf, -1, 0, 1, inf])
def test_a_threshold_may_mean_always_or_never(name, value):
    (kind,) = (each for each in EVAL_CONFIGS if name in each.traits())
    assert getattr(changed(kind, name, value), name) == max(value, -sys.float_info.max)


@pytest.mark.parametrize(
    ("command", "flag", "value", "wanted"),
    [
        ("train planner", "--planner.schedule.learning-rate", "-1.0", "0 or more"),
        ("train actioner", "--actioner.model.dropout", "2.0", "at most 1"),
        ("train actioner", "--actioner.model.frame-size", "0", "32 or more"),
        ("eval --preset cpu-et", "--plan-doubt", "7.0", "at most 1"),
        ("eval", "--word-cost", ".nan", "a finite number"),
        ("eval", "--batch-size", "1000000000", "at most 1,000,000"),
        ("eval", "--thor.call-timeout", "0.0", "more than 0"),
    ],
)
def test_a_flag_out_of_range_gets_one_line(command, flag, value, wanted, capsys):
    assert main([*command.split(), flag, value]) == 2
    assert capsys.readouterr().err == f"elba: {flag} is {value.lstrip('.')}. Give {wanted}.\n"


def test_always_and_never_are_different_runs():
    always, never = (PaperConfig(action_threshold=value) for value in (-inf, inf))
    assert hash_value(asdict(always)) != hash_value(asdict(never))
