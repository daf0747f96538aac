"""`--config`: settings from a YAML file, or given in place."""

import os
from argparse import ArgumentError
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml
from jsonargparse import ActionConfigFile, ArgumentParser

from elba_pl.settings.presets import unknown_setting
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import check_version
from elba_pl.storage.yaml_files import parse_yaml, read_yaml

_REMEDY = "Give --config a YAML file of the settings that --help lists."


class ConfigFile(ActionConfigFile):
    """Reads as every YAML file of a user's is read, and names the file in each complaint."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._read: dict[str, dict[str, Any]] = {}  # flags are parsed thrice; a pipe reads once

    def __call__(self, parser: Any, cfg: Any, values: Any, option_string: Any = None) -> None:
        is_inline = (values.startswith("{") or ": " in values) and not os.path.lexists(values)
        name = "--config" if is_inline else values
        if values not in self._read:
            self._read[values] = (
                parse_yaml(values, name, dict[str, Any], _REMEDY)
                if is_inline
                else read_yaml(Path(values), dict[str, Any], _REMEDY)
            )
        settings = self._read[values]
        check_version(Path(name), "config", settings.get("format_version", 1))
        try:
            _refuse_unknown(settings, _setting_names(parser))
            text = yaml.safe_dump(settings, default_flow_style=True, sort_keys=False)
            super().__call__(parser, cfg, text, option_string)
        except (ElbaError, TypeError, ArgumentError) as error:
            raise ElbaError(f"{name}: {error}") from error


def configs_first(flags: Sequence[str]) -> list[str]:
    """Flags override `--config` wherever they stand, but jsonargparse lets the later word win."""
    is_config = [
        word.partition("=")[0] == "--config" or before == "--config"
        for before, word in zip(["", *flags], flags, strict=False)
    ]
    return [word for _, word in sorted(zip(is_config, flags, strict=True), key=lambda p: not p[0])]


def _setting_names(parser: ArgumentParser) -> list[str]:
    return [name for name in parser.get_defaults().keys() if name != "config"]  # noqa: SIM118


def _refuse_unknown(settings: dict[str, Any], known: Collection[str], group: str = "") -> None:
    for key, value in settings.items():
        name = f"{group}{key}"
        if any(f"{name}.".startswith(f"{each}.") for each in known):
            continue
        if not any(each.startswith(f"{name}.") for each in known):
            raise unknown_setting(name, known)
        if not isinstance(value, dict):
            raise ElbaError(f"{name} is a group of settings. Indent them under it, or remove it.")
        _refuse_unknown(value, known, f"{name}.")
