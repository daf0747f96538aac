"""Everyday names of object types and classes."""

import re
from functools import cache

from elba_pl.teach.lexicon import OBJECT_CLASSES, classes_of, words

# What the Commander says, where that is not just the type's own words.
_SPOKEN = {
    "AlarmClock": "alarm clock, clock", "ArmChair": "armchair", "BaseballBat": "baseball bat, bat",
    "BasketBall": "basketball", "Bathtub": "bathtub, tub", "CD": "CD",
    "Cabinet": "cabinet, cupboard", "CellPhone": "cell phone, phone", "Cloth": "cloth, rag",
    "CoffeeMachine": "coffee machine, coffee maker", "CounterTop": "counter, countertop",
    "DishSponge": "sponge", "Faucet": "faucet, tap", "Fridge": "fridge, refrigerator",
    "GarbageCan": "garbage can, trash can, bin", "HousePlant": "plant, houseplant",
    "KeyChain": "keychain", "LaundryHamper": "hamper, laundry hamper", "Pan": "pan, frying pan",
    "RemoteControl": "remote, remote control", "SoapBar": "soap bar, bar of soap",
    "Sofa": "sofa, couch", "StoveBurner": "stove, burner", "TVStand": "TV stand",
    "Television": "TV, television", "TissueBox": "tissue box, box of tissues",
    "Chairs": "seat", "Tables": "table", "Furniture": "piece of furniture",
    "Computers": "computer", "Condiments": "condiment", "Dishware": "dish", "Lamps": "lamp",
    "Lights": "light", "Soap": "soap", "SmallHandheldObjects": "small handheld object",
    "Vegetables": "vegetable", "WritingUtensils": "writing utensil", "Knives": "kitchen knife",
    "KitchenUtensils": "kitchen utensil", "CleaningProducts": "cleaning product",
    "HygieneProducts": "hygiene product", "Appliances": "appliance",
}  # fmt: skip
# What it only understands.
_HEARD = {
    "Bread": "loaf, loaf of bread", "Mug": "coffee mug, coffee cup", "Cup": "glass",
    "CounterTop": "worktop, kitchen counter, island", "GarbageCan": "trash, garbage, wastebasket",
    "StoveBurner": "hob, cooktop, stovetop, stove top", "StoveKnob": "knob", "KeyChain": "keys",
    "Sink": "basin, sink basin, kitchen sink", "Pan": "skillet", "Pot": "saucepan",
    "Pillow": "cushion", "SaltShaker": "salt", "PepperShaker": "pepper", "CreditCard": "card",
    "DiningTable": "kitchen table, dinner table", "SideTable": "nightstand, end table",
    "Bathtub": "bath", "TissueBox": "tissue", "Sofa": "settee", "Microwave": "microwave oven",
    "RemoteControl": "tv remote, controller", "Potato": "spud", "Cloth": "washcloth",
    "Silverware": "cutlery", "KitchenUtensils": "utensil", "TeddyBear": "teddy",
    "CoffeeMachine": "espresso machine", "Lettuce": "head of lettuce", "Newspaper": "paper",
}  # fmt: skip
_MORE_TYPES = ("DeskLamp", "FloorLamp", "Dumbbell", "Plunger", "Boots", "Footstool", "Desktop")
_UNCOUNTED = re.compile(r"(ware|fruit|food|equipment|ics|decor|entertainment|^soap|paper|ts|ds)$")


def spoken_names(name: str) -> list[str]:
    return _SPOKEN.get(name, words(name)).split(", ")


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    if _UNCOUNTED.search(head) and head != "newspaper":
        return noun
    if head.endswith(("knife", "shelf", "loaf")):
        return re.sub(r"fe?$", "ves", head) + of + rest
    return head + ("es" if head.endswith(("ch", "sh", "s", "x", "to")) else "s") + of + rest


@cache
def types_by_name() -> dict[str, str]:
    """Return the type or class that each name means, in the singular and the plural."""
    types = [*OBJECT_CLASSES[1:], *_MORE_TYPES]
    classes = sorted({each for name in types for each in classes_of(name)} - set(types))
    table: dict[str, str] = {}
    for name in (*(each for each in classes if "Basin" not in each), *types):
        heard = _HEARD[name].split(", ") if name in _HEARD else []
        for noun in map(str.lower, (words(name), name, *spoken_names(name), *heard)):
            table |= {noun: name, plural(noun): name}
    return table | {"chairs": "Chair", "knives": "Knife", "kitchen knife": "Knife"}
