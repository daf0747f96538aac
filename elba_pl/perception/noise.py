"""Noisy perception: a true percept, with the kinds of mistake that a trained network makes."""

import random
from functools import cache

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.observation import NO_INSTANCE, Percept, VisibleObject
from elba_pl.perception.config import PerceptionConfig
from elba_pl.storage.hashing import keyed_random

_MIDDLING_AREA = 0.005  # of the view
_KNOTS = 5  # the depth's error is drawn on a grid this wide, and interpolated
_GROUPS = """Apple Tomato Potato Egg, Bread Lettuce, AppleSliced TomatoSliced PotatoSliced,
BreadSliced LettuceSliced EggCracked, Mug Cup, Bowl Plate, Pot Pan Kettle WateringCan,
Knife ButterKnife Fork Spoon, Spatula Ladle, SaltShaker PepperShaker, Pen Pencil,
Bottle WineBottle SoapBottle SprayBottle, SoapBar DishSponge, Cloth HandTowel Towel,
ToiletPaper PaperTowelRoll, Plunger ScrubBrush, CellPhone RemoteControl CreditCard,
KeyChain Watch CD, Book Newspaper Laptop, Box TissueBox AlarmClock, Vase Statue Candle HousePlant,
Pillow TeddyBear, BaseballBat TennisRacket, Cabinet Drawer, Microwave Toaster CoffeeMachine,
Fridge Safe, CounterTop DiningTable, CoffeeTable SideTable Desk, Dresser TVStand Shelf,
Chair ArmChair Stool, Sofa Bed Ottoman, GarbageCan LaundryHamper, Sink Bathtub Toilet,
SinkBasin BathtubBasin, Faucet ShowerHead, StoveKnob LightSwitch, DeskLamp FloorLamp,
Window Mirror Painting Television, Blinds Curtains ShowerCurtain,
TowelHolder HandTowelHolder ToiletPaperHanger"""
LOOK_ALIKES = {
    name: [other for other in group if other != name]
    for group in map(str.split, _GROUPS.split(","))
    for name in group
}


def noisy_percept(
    config: PerceptionConfig, seed: int, percept: Percept, key: tuple[str, int]
) -> Percept:
    """Return a percept with objects missed or mislabelled, and depth blurred. States stay true.

    Args:
        config: The rates of error.
        seed: The run's.
        percept: The true one, which is left as it is.
        key: The episode's id and step.
    """
    rng = keyed_random(seed, *key, "perception")
    instances, depth, objects = percept
    shifted = instances.astype(np.intp) - NO_INSTANCE
    areas = np.bincount(shifted.ravel(), minlength=len(objects) + 1)[1:] / instances.size
    # A speck is missed about twice as often as a middling object, and a large one seldom.
    chances = (1 - config.drop_rate) ** (2 / (1 + np.sqrt(areas / _MIDDLING_AREA)))
    kept = [index for index, chance in enumerate(chances.tolist()) if rng.random() < chance]
    numbers = np.full(len(objects) + 1, NO_INSTANCE, np.int16)
    numbers[1:][kept] = range(len(kept))
    return Percept(
        numbers.take(shifted),
        depth * np.exp(config.depth_error * _smooth_field(len(depth), rng)),
        tuple(_labelled(objects[index], config.mislabel_rate, rng) for index in kept),
    )


def _labelled(seen: VisibleObject, mislabel_rate: float, rng: random.Random) -> VisibleObject:
    if rng.random() < mislabel_rate and seen.object_type in LOOK_ALIKES:
        return seen._replace(object_type=rng.choice(LOOK_ALIKES[seen.object_type]))
    return seen


def _smooth_field(size: int, rng: random.Random) -> NDArray[np.float32]:
    """Return (size, size) values, each standard normal and close to its neighbours."""
    knots = np.array([rng.gauss() for _ in range(_KNOTS**2)], np.float32)
    weights = _interpolation(size)
    return weights @ knots.reshape(_KNOTS, _KNOTS) @ weights.T


@cache
def _interpolation(size: int) -> NDArray[np.float32]:
    """Return linear weights, (size, knots). Each row has length 1, which keeps the variance."""
    distances = np.abs(np.linspace(0, _KNOTS - 1, size)[:, None] - np.arange(_KNOTS))
    weights = np.maximum(0, 1 - distances)
    return np.asarray(weights / np.linalg.norm(weights, axis=1, keepdims=True), np.float32)
