"""Flags, YAML and help, all from the typed configs. Nothing here imports torch."""

import re
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from jsonargparse import ArgumentParser, Namespace

from elba_pl.cli.config_files import ConfigFile, configs_first
from elba_pl.settings.base import DataConfig, Preset
from elba_pl.settings.presets import amend, configure
from elba_pl.storage.formats import FORMAT_VERSIONS, check_version
from elba_pl.teach.dataset import DatasetFolder
from elba_pl.training.architectures.presets import preset_of
from elba_pl.training.config import TrainConfig

Config = TypeVar("Config", bound=DataConfig)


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


def command_parser(command: str, description: str | None) -> ArgumentParser:
    return _Parser(
        prog=f"elba {command}", description=description, exit_on_error=False, allow_abbrev=False
    )


def parse_config(
    parser: ArgumentParser,
    kind: type[Config],
    argv: Sequence[str],
    only: Collection[str] | None = None,
    preset: Preset = DataConfig.preset,
    checks_data: bool = True,
) -> tuple[Config, Namespace]:
    """Flags override `--config`, which overrides the preset. Also returns every argument.

    If `only` names some settings, the others have no flags and keep the preset's values.
    A command that works on a split has its data checked here, before it imports torch.
    """
    names = [field.name for field in fields(kind) if only is None or field.name in only]

    def defaults(config: Config) -> dict[str, Any]:
        return _dotted({name: value for name, value in asdict(config).items() if name in names})

    parser.add_argument(
        "--config", action=ConfigFile, help="A YAML file with any of these settings."
    )
    parser.add_argument(
        "--format_version",
        type=int,
        default=FORMAT_VERSIONS["config"],
        help="Format of the YAML file.",
    )
    parser.add_class_arguments(kind, skip={field.name for field in fields(kind)} - {*names})
    flags = configs_first(underscored(argv))
    parser.set_defaults(defaults(configure(kind, preset)))  # for --help
    quiet = [word for word in flags if word != "--print_config"]
    bundle = parser.parse_args(quiet).get("out" if kind is TrainConfig else "weights")
    if preset == "cpu" and bundle:
        preset = preset_of(Path(bundle))
        parser.set_defaults(defaults(configure(kind, preset)))
    preset = parser.parse_args(quiet).get("preset", preset)
    parser.set_defaults(defaults(configure(kind, preset)))
    arguments = parser.parse_args(flags)
    check_version(Path("--config"), "config", arguments.format_version)
    values = arguments.as_dict()
    config = amend(configure(kind, preset), {name: values[name] for name in names})
    if checks_data and config.data and ("split" in names or kind is TrainConfig):
        DatasetFolder(config.data).check(values.get("split", "train"))
    return config, arguments


def underscored(argv: Sequence[str]) -> list[str]:
    """`--batch-size` and `--batch_size` are the same flag."""

    def spelled(word: str) -> str:
        name, equals, value = word[2:].partition("=")
        return f"--{name.replace('-', '_')}{equals}{value}" if word.startswith("--") else word

    return list(map(spelled, argv))


def _dotted(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= (
            _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
