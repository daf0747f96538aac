"""The confusion thresholds that are stored with an Actioner."""

from pathlib import Path

import msgspec

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned, write_versioned
from elba_pl.training.bundle.bundle import Bundle


class Thresholds(msgspec.Struct):
    action: float
    object: float
    gradient: float


class Calibration(msgspec.Struct):
    actioner_hash: str
    data_kind: str
    splits: list[str]
    by_budget: dict[int, Thresholds]


def calibration_file(bundle: Bundle) -> Path:
    return bundle.root / "actioner" / "thresholds.json"


def calibrate_command(bundle: Bundle, budget: int | None) -> str:
    return f"`elba calibrate --weights {bundle.root} --budgets {budget or 5}`"


def read_calibration(bundle: Bundle) -> Calibration | None:
    """None if the Actioner has never been calibrated."""
    if not (path := calibration_file(bundle)).exists():
        return None
    remedy = f"Delete it, and run {calibrate_command(bundle, None)}."
    try:
        content = read_versioned(path, "thresholds", remedy)
        calibration = msgspec.convert(content, Calibration, str_keys=True)
    except msgspec.ValidationError as error:
        raise ElbaError(f"{path}: {error}. {remedy}") from error
    if calibration.actioner_hash != bundle.weights_hash("actioner"):
        bundle.tensors("actioner")  # if that file is damaged, it is the one to name
        raise ElbaError(
            f"{path}: these thresholds belong to another Actioner. {remedy} If you did not "
            "replace the model.safetensors beside it, that file is damaged: restore it instead."
        )
    return calibration


def write_calibration(bundle: Bundle, calibration: Calibration) -> None:
    write_versioned(calibration_file(bundle), "thresholds", msgspec.to_builtins(calibration))
