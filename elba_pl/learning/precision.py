"""Precision follows the device."""

from typing import Literal

import torch

Precision = Literal["32-true", "64-true", "16-mixed", "bf16-mixed"]


def default_accelerator() -> Literal["cpu", "cuda"]:
    return "cuda" if torch.cuda.is_available() else "cpu"


def choose_precision(accelerator: str, survives_fp16: bool) -> Precision:
    if accelerator == "cpu":  # most CPUs emulate bf16, many times slower than fp32
        return "32-true"
    if torch.cuda.is_bf16_supported(including_emulation=False):
        return "bf16-mixed"
    return "16-mixed" if survives_fp16 else "32-true"


def arithmetic_of(network: torch.nn.Module) -> str:
    """The kind of device and numbers that a network computes with just now."""
    weight = next(network.parameters())
    device = weight.device.type
    autocast = torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device)
    return f"{device} {weight.dtype} {autocast}"
