"""Presets: the defaults that `--preset` chooses, from `experiments/presets/`."""

from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from elba_pl.settings.base import DataConfig, Preset
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.reading import parse_yaml

Config = TypeVar("Config", bound=DataConfig)

EXPERIMENTS = files("elba_pl") / "experiments"


@cache  # an experiment makes hundreds of configs, and parsing is most of the time of each
def _sections(preset: Preset) -> dict[str, Any]:
    file = EXPERIMENTS / "presets" / f"{preset}.yaml"
    return parse_yaml(file.read_text(), str(file), dict[str, Any], "Install elba_pl again.")


def preset_values(kind: type[DataConfig], preset: Preset) -> dict[str, Any]:
    """What a preset sets in one kind of config."""
    values = {"preset": preset, **_sections(preset)["data"], **_sections(preset)[kind.section]}
    return {name: value for name, value in values.items() if name in kind.traits()}


def configure(kind: type[Config], preset: Preset, **changes: Any) -> Config:
    """A preset's config with some values changed. Nested changes are mappings."""
    return amend(kind(), merged(preset_values(kind, preset), changes))


def amend(config: Config, changes: Mapping[str, Any]) -> Config:
    _refuse_unknown(config, changes)
    values = merged(
        msgspec.to_builtins(config, enc_hook=str), msgspec.to_builtins(changes, enc_hook=str)
    )
    for each in fields(config):  # YAML reads the choice `true` as a boolean
        if values[each.name] is True and "true" in get_args(each.type):
            values[each.name] = "true"
    try:
        return msgspec.convert(
            values, type(config), strict=False, dec_hook=lambda _, text: Path(text).expanduser()
        )
    except (msgspec.ValidationError, RuntimeError) as error:  # the second: ~ of nobody's
        # A config knows its setting's name, and only msgspec knows the group that it is in.
        cause, _, place = str(error).partition(" - at `$.")
        flag = "--" + place.removesuffix("`").replace("_", "-")
        if cause.startswith("--"):
            raise ElbaError(f"{flag}.{cause[2:]}" if place else cause) from error
        subject = flag if place else "Bad setting"
        raise ElbaError(f"{subject}: {cause}. See --help for the settings.") from error


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with `changes`, group by group."""
    values = dict(base)
    for key, value in changes.items():
        is_group = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        values[key] = merged(base[key], value) if is_group and "class_path" not in value else value
    return values


def dotted(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested settings by their flags' names, such as `thor.attempts`."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        is_group = isinstance(value, Mapping)
        flat |= dotted(value, f"{prefix}{key}.") if is_group else {prefix + key: value}
    return flat


def unknown_setting(name: str, known: Collection[str]) -> ElbaError:
    close = get_close_matches(name, known, 1)
    remedy = f"Did you mean {close[0]!r}?" if close else "--help lists the settings."
    return ElbaError(f"There is no setting {name!r}. {remedy}")


def refuse_settings(caller: str, given: Collection[str], remedies: Mapping[str, str]) -> None:
    """Refuse the settings of a command that a function of the Python API does not take."""
    for name in given:
        if name in remedies:
            raise ElbaError(f"{caller} takes no {name}. {remedies[name]}")


def refuse_unread(config: DataConfig, given: Collection[str]) -> None:
    """Refuse those of the given settings that are off the preset's values, and are not read."""
    usual = configure(type(config), config.preset)
    for name, remedy in config.unread().items():
        is_changed = attrgetter(name)(config) != attrgetter(name)(usual)
        if remedy and is_changed and any(f"{each}.".startswith(f"{name}.") for each in given):
            flag = name.replace("_", "-")
            raise ElbaError(f"--{flag} is read only with {remedy}. Add that, or leave it out.")


def _refuse_unknown(config: Any, changes: Mapping[str, Any], group: str = "") -> None:
    known = [group + field.name for field in fields(config)]
    for key, value in changes.items():
        if f"{group}{key}" not in known:
            raise unknown_setting(f"{group}{key}", known)
        if isinstance(value, Mapping) and is_dataclass(getattr(config, key)):
            _refuse_unknown(getattr(config, key), value, f"{group}{key}.")
