"""E.T.'s pointer: from an object class to a click, with TEACh's Mask R-CNN."""

import random
import threading
from pathlib import Path
from typing import Any

import torch

from elba_pl.contracts.timeline import Frames
from elba_pl.learning.pretrained import REFETCH, read_checkpoint
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import OBJECT_CLASSES

_UNDETECTED = """Blinds Bottle Chair DogBed Floor HandTowelHolder HousePlant LaundryHamper
LightSwitch PaperTowelRoll ScrubBrush ShowerCurtain ShowerDoor ShowerHead Stool StoveKnob TeddyBear
Television Toaster Towel TowelHolder""".split()
_ONLY_DETECTED = """AppleSliced BathtubBasin BreadSliced Cart DeskLamp FloorLamp Glassbottle
LettuceSliced Plunger PotatoSliced SinkBasin ToiletPaperHanger TomatoSliced""".split()

DETECTOR_CLASSES = ("None", *sorted({*OBJECT_CLASSES[1:], *_ONLY_DETECTED} - {*_UNDETECTED}))


class Detector:
    def __init__(self, network: Any, device: torch.device) -> None:
        """`network` maps a list of images to a list of torchvision's detections."""
        self._network = network
        self._device = device
        self._lock = threading.Lock()  # episodes in AI2-THOR click from threads of their own

    def point(self, frame: Frames, object_class: str, rng: random.Random) -> tuple[float, float]:
        """(x, y) for the class's best detection, and a random point if there is none.

        As in TEACh, the mask is not thresholded, so the point is near the middle of its box.
        """
        if object_class in DETECTOR_CLASSES:
            image = torch.tensor(frame, device=self._device).permute(2, 0, 1) / 255
            with self._lock, torch.no_grad(), torch.autocast(image.device.type, enabled=False):
                (found,) = self._network([image])
            is_match = found["labels"] == DETECTOR_CLASSES.index(object_class)
            if is_match.any():
                mask = found["masks"][is_match][found["scores"][is_match].argmax(), 0]
                if mask.any():
                    row, column = mask.nonzero().double().mean(0).tolist()
                    return column / mask.shape[1], row / mask.shape[0]
        return rng.random(), rng.random()


def import_torchvision() -> Any:
    try:
        import torchvision
    except (ImportError, RuntimeError) as error:  # the second, if it was built for another torch
        raise ElbaError(
            f"The detector needs torchvision, which does not import ({error}). Run "
            "`make install EXTRAS=detector`, or go without the detector."
        ) from error
    return torchvision


def load_detector(path: Path, device: torch.device) -> Detector:
    detection = import_torchvision().models.detection
    tensors = read_checkpoint(path)
    # Built by hand: without weights to download, the usual builder leaves batch norm unfrozen.
    backbone = detection.backbone_utils.resnet_fpn_backbone(backbone_name="resnet50", weights=None)
    network = detection.MaskRCNN(backbone, len(DETECTOR_CLASSES), min_size=800)
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise ElbaError(
            f"{path}: not TEACh's Mask R-CNN: {' '.join(str(error).split())[:300]} {REFETCH}"
        ) from error
    return Detector(network.eval().to(device), device)
