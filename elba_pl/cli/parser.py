"""Flags, YAML and help, all from the typed configs. Nothing here imports torch."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn, cast

import msgspec
import yaml
from jsonargparse import ArgumentParser, Namespace

from elba_pl.agents import AGENTS, agent_of, eval_config
from elba_pl.settings.base import DataConfig, Preset
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import configure, dotted, merged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import FORMAT_VERSIONS, check_version
from elba_pl.storage.migrations import is_dump, migrated_settings
from elba_pl.storage.reading import parse_yaml, read_yaml
from elba_pl.storage.settings import Command
from elba_pl.training.config import TrainConfig

_REMEDY = "Give --config a YAML file of the settings that --help lists."


class _Parser(ArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        """One line, where jsonargparse lists every type that it tried."""
        line = re.sub(r"typing\.|<class '|'>", "", " ".join(message.split()))
        line = re.sub(r'Parser key "(.+?)":', r"--\1:", line)
        line = re.sub(
            r"Does not validate .*?Subtypes: (.*?) Errors: .* Given value:",
            r"Expected one of \1. Got value:",
            line,
        )
        super().error(line.replace("NoneType", "null"), ex)


class CommandLine:
    """A command's flags, and the words that it was given.

    Attributes:
        add: Declares an argument, as argparse's `add_argument` does.
        arguments: Their values, once the words have been read.
    """

    arguments: Namespace

    def __init__(self, name: str, description: str | None, words: Sequence[str]) -> None:
        self.parser = _Parser(
            prog=f"elba {name}",
            description=description,
            exit_on_error=False,
            allow_abbrev=False,
            print_config=None,  # or jsonargparse would take ours for its own
        )
        self.name, self.words, self.add = name, words, self.parser.add_argument
        self._files: dict[str, str] = {}  # for each setting that no flag gives, its `--config`

    def read(self) -> Namespace:
        self.arguments = self.parser.parse_args(_underscored(self.words))
        return self.arguments

    def read_settings(
        self, shared: type[DataConfig], only: Collection[str] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Read with a flag for each setting of both agents, or `only` for some.

        Returns:
            The settings that the flags, and else `--config`, give; and those inherited from an
            older `--print_config`, which has both agents'.
        """
        self.add("--print_config", action="store_true", help="Print the settings as YAML.")
        own_names = {*vars(self.parser.get_defaults())}
        self.add("--config", action="append", help="A YAML file with any of these settings.")
        names = _add_flags(self.parser, shared, only)
        flags = self.parser.parse_args(_underscored(self.words), defaults=False).as_dict()
        given: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for source in self.read().config or ():
            settings, is_whole = _read_config(source)
            settings = {k: v for k, v in settings.items() if k not in own_names}
            if only is not None and not is_whole and (others := settings.keys() - names):
                raise ElbaError(
                    f"{source}: this command has no setting {min(others)!r}. Remove it."
                )
            self._files |= dict.fromkeys(settings.keys() - flags.keys(), source)
            if is_whole:
                inherited = merged(inherited, settings)
            else:
                given = merged(given, settings)
        return merged(given, {k: value for k, value in flags.items() if k in names}), inherited

    def config(self, make: Callable[..., Any], *settings: object) -> Any:
        """Return `make(*settings)`, or print it and exit. A complaint names the setting's file."""
        try:
            config = make(*settings)
        except ElbaError as error:
            subject = re.search(r"(?:^--|no setting ')([\w-]+)", str(error))
            if file := self._files.get(subject[1].replace("-", "_") if subject else ""):
                raise ElbaError(f"{file}: {error}") from error
            raise
        if not self.arguments.print_config:
            return config
        values = msgspec.to_builtins(config, enc_hook=str)
        for group, _, name in (each.partition(".") for each in config.unread() if "." in each):
            del values[group][name]  # it may be an older file's, and would be refused
        print(
            yaml.safe_dump({"format_version": FORMAT_VERSIONS["config"]} | values, sort_keys=False)
        )
        raise SystemExit(0)

    def read_evaluation(self, preset: Preset | None = None, **fixed: Any) -> Any:
        """Return the config of the agent that the words choose, once its data is checked.

        `elba eval` has a flag for every setting, and another command for those that name it.

        Args:
            preset: The default one, if not that of `elba eval`.
            **fixed: Settings that the command gives itself.
        """
        kinds = [agent.training.evaluation for agent in AGENTS]
        only = {name for kind in kinds for name in kind.names_for(cast(Command, self.name))} or None
        given, inherited = self.read_settings(EvalConfig, only)
        usual = {"preset": preset} if preset else {}
        config = self.config(eval_config, given | fixed, usual | inherited)
        if only is None or "split" in only:
            config.check_data(config.split)
        return config


def _underscored(argv: Sequence[str]) -> list[str]:
    """`--batch-size` and `--batch_size` are the same flag."""

    def spelled(word: str) -> str:
        name, equals, value = word[2:].partition("=")
        return f"--{name.replace('-', '_')}{equals}{value}" if word.startswith("--") else word

    return list(map(spelled, argv))


def _add_flags(
    parser: ArgumentParser, shared: type[DataConfig], only: Collection[str] | None
) -> set[str]:
    """Add a group of flags that both agents have, and one for each agent. Return their names."""
    kinds: dict[Any, Preset] = {}
    for agent in reversed(AGENTS):
        kind = agent.training if shared is TrainConfig else agent.training.evaluation
        kinds[kind] = agent.training.shipped
    common = next(
        base for base in next(iter(kinds)).__mro__ if all(issubclass(k, base) for k in kinds)
    )
    added: set[str] = set()
    for kind, preset in {common: DataConfig.preset, **kinds}.items():
        names = {n for n in kind.traits() if n not in added and (only is None or n in only)}
        if names:
            parser.add_class_arguments(kind, skip=kind.traits().keys() - names)
            own = agent_of(preset).training
            usual = asdict(configure(own if shared is TrainConfig else own.evaluation, preset))
            parser.set_defaults(dotted({name: usual[name] for name in names}))  # for --help
        added |= names
    return added


def _read_config(source: str) -> tuple[dict[str, Any], bool]:
    """Return the settings of a file, or of YAML in its place, and whether they are a dump."""
    if (source.startswith("{") or ": " in source) and not os.path.lexists(source):
        name, settings = "--config", parse_yaml(source, "--config", dict[str, Any], _REMEDY)
    else:
        name, settings = source, read_yaml(Path(source), dict[str, Any], _REMEDY)
    check_version(Path(name), "config", settings.pop("format_version", 1))
    settings.pop("module", None)  # the argument of `elba train`, which its dumps once held
    nested: dict[str, Any] = {}
    for key, value in settings.items():  # a dotted key is a flag's spelling
        for part in reversed(key.split(".")):
            value = {part: value}
        nested = merged(nested, value)
    try:
        return migrated_settings(nested), is_dump(nested)
    except ElbaError as error:
        raise ElbaError(f"{name}: {error}") from error
