"""Invented files in the layout of TEACh's archives."""

import shutil

import torch
from goldens import GOLDEN
from PIL import Image

from elba_pl.corpus.replay import replay_frames
from elba_pl.teach.game import game_id_of
from elba_pl.teach.images import END, frame_name


def backbone_tensors(widths=(4, 8, 16, 32), depths=(1, 2, 1, 1), stem=4):
    """A Faster R-CNN's state dict, under torchvision's names. It fits `golden/et_tiny`."""
    torch.manual_seed(0)
    tensors = {}

    def add(convolution, norm, inputs, outputs, kernel):
        tensors[f"{convolution}.weight"] = torch.randn(outputs, inputs, kernel, kernel) / kernel
        for name in ("weight", "bias", "running_mean", "running_var"):
            tensors[f"{norm}.{name}"] = torch.rand(outputs) * 0.5 + 0.25

    add("conv1", "bn1", 3, inputs := stem, 7)
    for stage, (width, depth) in enumerate(zip(widths, depths, strict=True), 1):
        inner = width // 4
        if inputs != width or stage > 1:
            add(f"layer{stage}.0.downsample.0", f"layer{stage}.0.downsample.1", inputs, width, 1)
        for block in (f"layer{stage}.{number}" for number in range(depth)):
            for n, shape in enumerate(
                [(inputs, inner, 1), (inner, inner, 3), (inner, width, 1)], 1
            ):
                add(f"{block}.conv{n}", f"{block}.bn{n}", *shape)
            inputs = width
    body = {f"backbone.body.{key}": tensor for key, tensor in tensors.items()}
    return body | {"rpn.head.cls_logits.bias": torch.zeros(3)}


def write_weights(data):
    shutil.copytree(GOLDEN / "et_tiny", data / "baseline_models/et")
    (data / "et_pretrained_models").mkdir()
    torch.save(backbone_tensors(), data / "et_pretrained_models/fasterrcnn_model.pth")


def write_images(corpus, root, size):
    """The twin's views, as JPEG files named as in TEACh's `images/`."""
    for path in corpus.folder.game_files():
        split = path.parent.name
        game, driver = corpus.open(split, game_id_of(path.name))
        folder = root / "images" / split / game.game_id
        folder.mkdir(parents=True)
        times = [*(event.time_start for event in game.events if event.is_step), END]
        for time, frame in zip(times, replay_frames(driver, game.events, size), strict=True):
            Image.fromarray(frame).save(folder / frame_name(time), quality=95)
