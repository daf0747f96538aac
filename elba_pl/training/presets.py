"""Presets: the defaults that `--preset` chooses, from `experiments/presets/`."""

from collections.abc import Mapping
from dataclasses import fields
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from elba_pl.storage.errors import ElbaError
from elba_pl.training.config import DataConfig, Preset

Config = TypeVar("Config", bound=DataConfig)

EXPERIMENTS = files("elba_pl") / "experiments"


def preset_values(kind: type[DataConfig], preset: Preset) -> dict[str, Any]:
    """What a preset sets in one kind of config."""
    sections = yaml.safe_load((EXPERIMENTS / "presets" / f"{preset}.yaml").read_text())
    return {"preset": preset, **sections["data"], **sections[kind.section]}


def configure(kind: type[Config], preset: Preset = "cpu", **changes: Any) -> Config:
    """A preset's config with some values changed. Nested changes are mappings."""
    return amend(kind(), _merge(preset_values(kind, preset), changes))


def amend(config: Config, changes: Mapping[str, Any]) -> Config:
    values = _merge(
        msgspec.to_builtins(config, enc_hook=str), msgspec.to_builtins(changes, enc_hook=str)
    )
    try:
        amended = msgspec.convert(
            values, type(config), strict=False, dec_hook=lambda _, text: Path(text)
        )
    except msgspec.ValidationError as error:
        raise ElbaError(f"Bad setting: {error}. See --help for the settings.") from error
    _refuse_unknown(amended, changes)
    return amended


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        is_group = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merge(base[key], value) if is_group and "class_path" not in value else value
    return merged


def _refuse_unknown(config: Any, changes: Mapping[str, Any]) -> None:
    known = {field.name for field in fields(config)}
    for key, value in changes.items():
        if key not in known:
            raise ElbaError(f"There is no setting {key!r}. Choose from {', '.join(sorted(known))}.")
        if isinstance(value, Mapping) and not isinstance(getattr(config, key), Mapping):
            _refuse_unknown(getattr(config, key), value)
