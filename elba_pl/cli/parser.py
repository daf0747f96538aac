"""Flags, YAML and help, all from the typed configs. Nothing here imports torch."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeVar

from jsonargparse import ActionConfigFile, ArgumentParser, Namespace

from elba_pl.storage.formats import FORMAT_VERSIONS, check_version
from elba_pl.training.config import DataConfig, Preset, TrainConfig
from elba_pl.training.presets import amend, configure

Config = TypeVar("Config", bound=DataConfig)


def command_parser(command: str, description: str | None) -> ArgumentParser:
    return ArgumentParser(
        prog=f"elba {command}", description=description, exit_on_error=False, allow_abbrev=False
    )


def parse_config(
    parser: ArgumentParser,
    kind: type[Config],
    argv: Sequence[str],
    only: Collection[str] | None = None,
    preset: Preset = DataConfig.preset,
) -> tuple[Config, Namespace]:
    """Flags override `--config`, which overrides the preset. Also returns every argument.

    If `only` names some settings, the others have no flags and keep the preset's values.
    """
    names = [field.name for field in fields(kind) if only is None or field.name in only]

    def defaults(config: Config) -> dict[str, Any]:
        return _dotted({name: value for name, value in asdict(config).items() if name in names})

    parser.add_argument(
        "--config", action=ActionConfigFile, help="A YAML file with any of these settings."
    )
    parser.add_argument(
        "--format_version",
        type=int,
        default=FORMAT_VERSIONS["config"],
        help="Format of the YAML file.",
    )
    parser.add_class_arguments(kind, skip={field.name for field in fields(kind)} - {*names})
    flags = underscored(argv)
    parser.set_defaults(defaults(configure(kind, preset)))  # for --help
    quiet = [word for word in flags if word != "--print_config"]
    bundle = parser.parse_args(quiet).get("out" if kind is TrainConfig else "weights")
    if preset == "cpu" and bundle and _holds_et(Path(bundle)):
        preset = "cpu-et"
        parser.set_defaults(defaults(configure(kind, preset)))
    preset = parser.parse_args(quiet).get("preset", preset)
    parser.set_defaults(defaults(configure(kind, preset)))
    arguments = parser.parse_args(flags)
    check_version(Path("--config"), "config", arguments.format_version)
    values = arguments.as_dict()
    return amend(configure(kind, preset), {name: values[name] for name in names}), arguments


def _holds_et(bundle: Path) -> bool:
    """An E.T. gets the paper's settings by default. A damaged file is reported on loading."""
    try:
        recipe = json.loads((bundle / "actioner" / "config.json").read_bytes())
        return bool(recipe["arguments"]["config"].get("architecture", "et") == "et")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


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
