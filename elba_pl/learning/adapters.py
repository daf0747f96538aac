"""LoRA adapters, which keep a fine-tuned model's stored weights small."""

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn


def add_adapters(network: nn.Module, rank: int) -> None:
    """Give each linear layer but a language model's head an adapter, and freeze all the rest."""
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    inject_adapter_in_model(config, network)


def merge_adapters(network: nn.Module) -> None:
    """Fold any adapters into the base weights, for faster inference."""
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()
