"""What the release offers is still there: commands, flags, targets and names. More may be added."""

import inspect
import pkgutil
import re
from enum import Enum
from importlib import import_module
from pathlib import Path

import pytest
import yaml

import elba_pl
from elba_pl.cli.main import main
from elba_pl.twin import ACTIONS, OBJECT_CLASSES

ROOT = Path(__file__).parents[2]

COMMANDS = """data generate, data download, data check, data cut, data goals, replay, train,
calibrate, eval, experiment, compare, report, gif, chat, assess, import-et, fetch models,
fetch unity, verify, serve, bench, doctor"""

EXPORTS = {
    "elba_pl": """Action Answer ElbaError Inquiry Move Question Result SceneAnswerer SilentAgent
        evaluate""",
    "elba_pl.twin": "ACTIONS OBJECT_CLASSES Action Simulator TwinEnv",
}
# The six interfaces, the types that they pass, and the model for TEACh's runner.
IMPORTS = {
    "elba_pl.agent.confusion": "ConfusionMeasure Confusion",
    "elba_pl.agent.timing": "AskingPolicy",
    "elba_pl.cli.teach_model": "ElbaModel",
    "elba_pl.contracts.agent": "Agent SilentAgent Move Inquiry Fault Decision Consultation Trace",
    "elba_pl.contracts.plans": "Deed",
    "elba_pl.contracts.questioner": "Planner QuestionGenerator Plan",
    "elba_pl.contracts.questions": "Question Answer Candidate QuestionKind AnswerSource",
    "elba_pl.contracts.records": "EpisodeRecord Ending",
    "elba_pl.contracts.scene": "Answerer Scene",
    "elba_pl.contracts.timeline": "Briefing Utterance Frames",
    "elba_pl.learning.belief": "Belief",
    "elba_pl.oracle.commander": "GoalScene",
    "elba_pl.teach.actions": "Action",
    "elba_pl.teach.objects": "SceneObject",
    "elba_pl.teach.pose": "Pose Cell",
}
PATHS = [f"{m}.{name}" for m, names in (EXPORTS | IMPORTS).items() for name in names.split()]


def lost(release, current, where=""):
    """List what `release` has and `current` lacks or has changed. Lists count as sets."""
    if isinstance(release, dict) and isinstance(current, dict):
        gone = [f"{where}/{key}" for key in release if key not in current]
        shared = (key for key in release if key in current)
        return gone + [x for k in shared for x in lost(release[k], current[k], f"{where}/{k}")]
    if isinstance(release, list) and isinstance(current, list):
        return [f"{where}/{item}" for item in release if item not in current]
    return [] if release == current else [f"{where}: {release!r} is now {current!r}"]


@pytest.fixture
def printed(capsys, monkeypatch):
    """Return a function that gives the output of a command which prints and exits."""
    monkeypatch.setenv("COLUMNS", "10000")  # so that no help is wrapped

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        assert not stop.value.code
        return capsys.readouterr().out

    return run


def arguments_in(help_text):
    """Return the defaults and the choices of the arguments in a command's help."""
    defaults, choices = {}, {}
    for entry in re.findall(r"^  \S.*(?:\n {4,}\S.*)*", help_text, re.MULTILINE):
        text = " ".join(entry.split())
        name = text.split()[0]
        if name in ("-h,", "--print_config") or name.endswith(".help"):  # the library's own
            continue
        name = "positional" if name.startswith("{") else name
        default = re.search(r"[( ]default: (.*)\)$", text)
        defaults[name] = default[1] if default else "none"
        words = re.findall(r"'([^']+)'", " ".join(re.findall(r"Literal\[(.*?)\]", text)))
        if listed := re.match(r"(?:\S+ )?\{(.*?)\}", text):
            words = listed[1].split(",")
        if words:
            choices[name] = words
    return defaults, choices


@pytest.mark.parametrize("command", re.split(r",\s", COMMANDS))
@pytest.mark.slow
def test_a_command_keeps_its_flags_and_defaults(recorded, printed, command):
    defaults, choices = arguments_in(printed(f"{command} --help"))
    # Which agent is served by default is no part of the promise.
    current = {"flags": list(defaults) if command == "serve" else defaults, "choices": choices}
    assert not lost(recorded("commands.yaml", f"elba {command}", current), current)


@pytest.mark.parametrize("preset", ["cpu", "cpu-et", "paper", "tiny", "tiny-stream"])
def test_a_preset_keeps_its_name_and_flags_take_hyphens(printed, preset):
    settings = yaml.safe_load(printed(f"eval --preset {preset} --batch-size 3 --print_config"))
    assert (settings["preset"], settings["batch_size"]) == (preset, 3)


def test_make_keeps_its_targets_and_variables(recorded):
    text = (ROOT / "Makefile").read_text()
    for name, value in re.findall(r"^(\w+) := ([\w -]+)$", text, re.MULTILINE):
        text = text.replace(f"$({name})", value)  # a list of targets
    rules = re.findall(r"^([a-z][\w -]*):(?!=)", text, re.MULTILINE)
    current = {
        "targets": [target for rule in rules for target in rule.split()],
        "variables": re.findall(r"^(?:export )?(\w+) \?=", text, re.MULTILINE),
    }
    assert not lost(recorded("commands.yaml", "make", current), current)


def test_experiments_keep_their_names_and_rows(recorded, printed):
    files = sorted((ROOT / "experiments").glob("*.yaml"))
    current = {file.stem: list(yaml.safe_load(file.read_text("utf-8"))["rows"]) for file in files}
    release = recorded("commands.yaml", "experiments", current)
    assert not lost(release, current)
    assert release.keys() <= set(re.findall(r"[\w-]+", printed("experiment --help")))


@pytest.mark.slow
def test_evaluate_takes_its_keywords(recorded, printed):
    current = yaml.safe_load(printed("eval --print_config"))
    del current["format_version"]
    keywords = recorded("names.yaml", "keywords of evaluate", current)
    quick = {"agent": "stop", "sample_games": 8, "limit": 2}
    assert len(elba_pl.evaluate(**keywords | quick).episodes) == 2
    with pytest.raises(elba_pl.ElbaError, match="no_such_setting"):
        elba_pl.evaluate(no_such_setting=1, **quick)


def parameters_of(function):
    """Map each parameter to its position, or to how else it is passed."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    return {
        p.name: position if p.kind == p.POSITIONAL_OR_KEYWORD else p.kind.description
        for position, p in enumerate(parameters)
    }


def shape_of(thing):
    """Describe a class by its fields, methods and properties, and a function by its parameters."""
    if inspect.isfunction(thing):
        return parameters_of(thing)
    if not inspect.isclass(thing) or not thing.__module__.startswith("elba_pl"):
        return {}  # a constant or a type alias need only exist
    if issubclass(thing, Enum):
        return {member.name: member.value for member in thing}
    if issubclass(thing, Exception):
        return {"is an exception": True}
    if issubclass(thing, dict):
        return {"keys": sorted(thing.__required_keys__ | thing.__optional_keys__)}
    own = [cls for cls in thing.__mro__ if cls.__module__.startswith("elba_pl")]
    names = {name for cls in own for name in (*vars(cls), *inspect.get_annotations(cls))}
    members = sorted(name for name in names if not name.startswith("_"))
    methods = [name for name in members if inspect.isfunction(getattr(thing, name, None))]
    shape = {
        "constructor": {} if getattr(thing, "_is_protocol", False) else parameters_of(thing),
        "attributes": [name for name in members if name not in methods],
        "methods": {name: parameters_of(getattr(thing, name)) for name in methods},
    }
    return {part: content for part, content in shape.items() if content}


@pytest.mark.parametrize("path", PATHS)
def test_a_public_name_keeps_its_path_and_members(recorded, path):
    current = shape_of(pkgutil.resolve_name(path))
    assert not lost(recorded("names.yaml", path, current), current)


@pytest.mark.parametrize("module", EXPORTS)
def test_a_package_exports_its_names(module):
    assert set(EXPORTS[module].split()) <= set(import_module(module).__all__)


def test_actions_and_object_classes_keep_their_indices(recorded):
    for name, values in (("actions", ACTIONS), ("object classes", OBJECT_CLASSES)):
        current = ", ".join(values)
        assert f"{current}, ".startswith(f"{recorded('names.yaml', name, current)}, ")
