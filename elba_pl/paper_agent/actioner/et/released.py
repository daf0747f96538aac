"""TEACh's released E.T. files, read without its packages and without running their pickles.

A checkpoint's first 18 actions must be TEACh's. `Text` is found by name among the rest. Any other,
such as `SearchObject`, is read as `Text` and never chosen.

Past 1,250 steps or dialogue tokens the imported model drops the oldest, where TEACh's raises an
error. Once a question is added, unknown words are dropped and not padded, so that the answer
arrives.
"""

import logging
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from elba_pl.learning.pretrained import REFETCH, read_checkpoint
from elba_pl.paper_agent.actioner.et.module import ActionerModule
from elba_pl.paper_agent.actioner.et.vocabulary import STEP_NAMES
from elba_pl.paper_agent.module_configs import ActionerConfig, ETConfig, ImportedFeatures, Quirks
from elba_pl.storage.atomic import staged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_json
from elba_pl.storage.hashing import hash_files
from elba_pl.teach.actions import TEXT
from elba_pl.teach.archives import BACKBONE_FILE
from elba_pl.training.bundle.bundle import IMPORTED, Bundle, Recipe

log = logging.getLogger(__name__)

# TEACh starts from these, and appends any other name in the order in which its data has them.
_FIRST_ACTIONS = [name for name in STEP_NAMES if name != TEXT]

# Other values need layers, or a mask, that our E.T. does not have.
_SUPPORTED_ARGS = {
    "num_input_actions": 1,
    "enc": {"pos": True, "pos_learn": False, "token": False, "dataset": False},
}
_SUPPORTED_LANGUAGE = {"pos_enc": True, "instr_enc": False}
_SUPPORTED_PARAMS = {"visual_archi": "fasterrcnn", "compress_type": "4x"}

_ET_NAMES = {
    r"model\.embs_ann\.{dataset}\.": "word_table.",
    r"model\.encoder_lang\.enc_transformers\.{dataset}\.layers\.": "language_layers.",
    r"model\.encoder_lang\.enc_layernorm\.": "language_norm.",
    r"model\.encoder_vl\.enc_transformer\.layers\.": "joint_layers.",
    r"model\.encoder_vl\.enc_layernorm\.": "joint_norm.",
    r"model\.vis_feat\.layers\.": "frame_stack.",
    r"model\.object_feat\.layers\.": "object_stack.",
    r"model\.emb_action\.": "action_table.",
    r"model\.dec_action\.": "action_head.",
    r"model\.dec_object\.linear\.": "object_head.",
}
_BODY = "backbone.body."
_RESNET_PARTS = {"conv": "convolution", "bn": "normalization"}


def read_released(checkpoint: Path, backbone: Path | None, quirks: Quirks) -> ActionerModule:
    """`data.vocab` and `params.json` lie beside the checkpoint. Every size is read from files."""
    saved = read_checkpoint(checkpoint)
    vocabularies = read_checkpoint(checkpoint.with_name("data.vocab"))
    params_file = checkpoint.with_name("params.json")
    params = read_json(params_file, dict[str, Any], REFETCH)
    _require(params_file, params, _SUPPORTED_PARAMS)
    try:
        args = saved["args"]
        _require(checkpoint, args, _SUPPORTED_ARGS)
        _require(checkpoint, args["encoder_lang"], _SUPPORTED_LANGUAGE)
        actions = saved["vocab_out"].words
        tensors = _et_tensors(saved["model"], args["data"]["train"][0])
        table = _action_table(checkpoint, actions, tensors["action_table.weight"])
        tensors["action_table.weight"] = table
        _, channels, side, _ = params["feat_shape"]
        model = _shape(args, tensors, saved["model"]["model.encoder_vl.enc_pos.pe"].shape[1])
        words = vocabularies["word"].words
    except (KeyError, AttributeError, TypeError) as error:
        raise ElbaError(
            f"{checkpoint.parent}: not an E.T. as TEACh saves it ({error!r}). {REFETCH}"
        ) from error
    if TEXT not in actions:
        log.warning("Warning: %s never met %s, so it cannot choose speech.", checkpoint, TEXT)
        quirks = replace(quirks, may_choose_speech=False)
    features = ImportedFeatures(channels)
    if backbone:
        features, resnet = _read_resnet(backbone, channels)
        tensors |= resnet
    config = ActionerConfig(model=replace(model, frame_size=32 * side, quirks=quirks))
    module = ActionerModule(config, words, features)
    # Frozen batch norm, as in a detector's backbone, keeps no count of batches.
    state = module.network.state_dict()
    counts = {key: t for key, t in state.items() if key.endswith("num_batches_tracked")}
    try:
        module.network.load_state_dict(counts | tensors)
    except RuntimeError as error:
        raise ElbaError(f"{checkpoint}: {' '.join(str(error).split())[:400]} {REFETCH}") from error
    return module.eval()


def _require(path: Path, found: Mapping[str, Any], supported: Mapping[str, Any]) -> None:
    for key, value in supported.items():
        if found.get(key) != value:
            raise ElbaError(
                f"{path}: {key} is {found.get(key)!r}, and only {value!r} can be imported. Use a "
                "model with TEACh's default settings, such as baseline_models/et."
            )


def _action_table(path: Path, names: Sequence[str], table: Tensor) -> Tensor:
    """Return the saved rows in the order of `STEP_NAMES`, with zeros for a missing `Text`."""
    first = list(names[: len(_FIRST_ACTIONS)])
    _require(path, {"actions": first}, {"actions": _FIRST_ACTIONS})
    if len(names) != len(table):
        raise ElbaError(f"{path}: it has {len(names)} actions and {len(table)} rows. {REFETCH}")
    if others := [name for name in names if name not in STEP_NAMES]:
        log.info("%s: %s will be read as %s, and never chosen.", path, ", ".join(others), TEXT)
    rows = dict(zip(names, table, strict=True))
    return torch.stack([rows.get(name, torch.zeros_like(table[0])) for name in STEP_NAMES])


def _et_tensors(saved: Mapping[str, Tensor], dataset: str) -> dict[str, Tensor]:
    """Left behind: the position tables, and the word tables of any further datasets."""
    return {
        new + key[match.end() :]: tensor
        for key, tensor in saved.items()
        for old, new in _ET_NAMES.items()
        if (match := re.match(old.format(dataset=re.escape(dataset)), key))
    }


def _shape(args: Mapping[str, Any], tensors: Mapping[str, Tensor], positions: int) -> ETConfig:
    """It reads the whole dialogue and history, as far as its position table goes."""
    return ETConfig(
        width=args["demb"],
        heads=args["encoder_heads"],
        layers=args["encoder_layers"],
        visual_encoder="resnet",
        resnet_base="",
        stack_channels=(len(tensors["frame_stack.0.weight"]), len(tensors["frame_stack.3.weight"])),
        dialogue_tokens=positions - 1,
        max_tokens=positions,
        history_steps=positions - 1,
        max_steps=positions,
        positions=positions,
    )


def _read_resnet(path: Path, channels: int) -> tuple[ImportedFeatures, dict[str, Tensor]]:
    """A Faster R-CNN's backbone, renamed from torchvision's ResNet to that of transformers."""
    saved = read_checkpoint(path)
    body = {key.removeprefix(_BODY): t for key, t in saved.items() if key.startswith(_BODY)}
    stages = Counter(key.split(".")[0] for key in sorted(body) if key.endswith(".conv3.weight"))
    widths = tuple(len(body[f"{stage}.0.conv3.weight"]) for stage in stages)
    if "conv1.weight" not in body or len(widths) != 4 or widths[-1] != 4 * channels:
        raise ElbaError(
            f"{path}: it holds no ResNet under {_BODY} that ends in the {4 * channels} channels "
            "which this E.T. reads. Give --backbone et_pretrained_models/fasterrcnn_model.pth."
        )
    features = ImportedFeatures(channels, len(body["conv1.weight"]), widths, (*stages.values(),))
    return features, {f"visual.resnet.{_resnet_name(key)}": t for key, t in body.items()}


def _resnet_name(key: str) -> str:
    key = key.replace("downsample.0", "shortcut.convolution")
    key = key.replace("downsample.1", "shortcut.normalization")
    key = re.sub(r"^(conv|bn)1", lambda m: f"embedder.embedder.{_RESNET_PARTS[m[1]]}", key)
    key = re.sub(r"(conv|bn)(\d)", lambda m: f"layer.{int(m[2]) - 1}.{_RESNET_PARTS[m[1]]}", key)
    return re.sub(r"^layer(\d)", lambda m: f"encoder.stages.{int(m[1]) - 1}.layers", key)


def import_et(model: Path, backbone: Path | None, quirks: Quirks, out: Path) -> None:
    """`model` is a checkpoint or its folder. The backbone defaults to where TEACh unpacks it."""
    if (target := out / "actioner").exists():
        raise ElbaError(f"{target}: it exists already. Choose another --out, or move it away.")
    checkpoint = model / "latest.pth" if model.is_dir() else model
    unpacked = checkpoint.absolute().parent.parent.parent / BACKBONE_FILE
    backbone = backbone or (unpacked if unpacked.exists() else None)
    module = read_released(checkpoint, backbone, quirks)
    source = hash_files([checkpoint, *([backbone] if backbone else [])])
    with staged(target) as draft:
        bundle = Bundle(draft.parent)
        bundle.save_recipe(
            draft.name, Recipe(dict(module.hparams), IMPORTED, source, "official", {})
        )
        bundle.save_weights(draft.name, module.network)
    log.info("Imported %s as the Actioner of %s", checkpoint, out)
    if backbone is None:
        log.warning(
            "Warning: there is no %s, so this Actioner cannot see frames. To evaluate it, import "
            "it again with --backbone.",
            unpacked,
        )
