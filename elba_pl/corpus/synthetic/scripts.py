"""TEACh's 12 tasks: what the scripted Commander asks for, and the interactions that do it."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec

from elba_pl.sim.twin.room import SURFACES
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import base_type, preposition, words
from elba_pl.teach.objects import SceneObject


@cache
def _wordings() -> dict[str, list[str]]:
    text = files(__package__).joinpath("phrases.yaml").read_text()
    return msgspec.yaml.decode(text, type=dict[str, list[str]])


def phrase(rng: random.Random, key: str, thing: str = "", place: str = "", count: int = 1) -> str:
    """`thing` and `place` are ids or types; `count` is of slices."""
    thing, place = base_type(thing), base_type(place)
    return rng.choice(_wordings()[key]).format(
        thing=words(thing),
        place=f"{preposition(place)} the {words(place)}",
        count="one slice" if count == 1 else f"{count} slices",
    )


ScriptStep = tuple[Action, str]  # an interaction and the id of its object


class Stage(NamedTuple):
    """An instruction and what the Driver does about it. The expert adds what that takes."""

    instruction: str
    steps: list[ScriptStep]


class Script(NamedTuple):
    task_name: str
    task_params: list[str]
    request: str
    stages: list[Stage]


class Writer:
    """Writes one script for a room as it stands. It may make things dirty."""

    def __init__(self, objects: Sequence[SceneObject], rng: random.Random) -> None:
        self._objects = objects
        self._rng = rng
        self._stages: list[Stage] = []
        self._subject: dict[str, str] = {}  # fills the request's blanks
        self._count = 1
        self._taken: dict[str, int] = {}  # slices used, of each food that was cut

    def script(self, task_name: str) -> Script:
        writers: dict[str, Callable[[], Sequence[object]]] = {
            "Boil X": self._boil,
            "Breakfast": self._breakfast,
            "Clean All X": self._clean_all,
            "Coffee": self._coffee,
            "N Cooked Slices Of X In Y": lambda: self._slices(["Potato"]),
            "N Slices Of X In Y": lambda: self._slices(["Tomato", "Lettuce"]),
            "Plate Of Toast": self._plate_of_toast,
            "Put All X In One Y": self._put_all,
            "Put All X On Y": self._put_all,
            "Salad": self._salad,
            "Sandwich": self._sandwich,
            "Water Plant": self._water_plant,
        }
        params = [str(param) for param in writers[task_name]()]
        thing, place = (self._subject.get(blank, "") for blank in ("thing", "place"))
        request = phrase(self._rng, task_name, thing, place, self._count)
        return Script(task_name, params, request, self._stages)

    # Each task adds its stages, and returns its parameters.

    def _boil(self) -> list[str]:
        pot = self._id("Pot")
        self._fetch(pot)
        self._rinse(pot, "fill")
        heat = (Action.PLACE, self._id("StoveBurner")), (Action.TOGGLE_ON, self._id("StoveKnob"))
        self._add("heat", *heat)
        self._put(self._id("Potato"), pot)
        return ["Potato"]

    def _breakfast(self) -> list[object]:
        table, has_toast = self._id("DiningTable"), self._rng.random() < 0.5
        self._coffee()
        self._put(self._id("Mug"), table)
        self._serve(["Bread" if has_toast else "Apple"], "Plate")
        self._put(self._id("Plate"), table)
        dishes = [int(has_toast), 0, "Plate", int(not has_toast), "Plate"]
        return [1, *dishes, *[0] * 7, "DiningTable"]

    def _clean_all(self) -> list[str]:
        kinds = {obj["objectType"] for obj in self._objects if obj["dirtyable"]} - {"Pan"}
        self._subject["thing"] = kind = self._rng.choice(sorted(kinds))
        self._rng.choice(self._all(kind))["isDirty"] = True
        for item in self._all(kind):
            self._wash(item)
        return [kind]

    def _coffee(self) -> list[str]:
        (mug,), machine = self._all("Mug"), self._id("CoffeeMachine")
        if mug["isDirty"]:
            self._wash(mug)
            self._add("empty", (Action.POUR, self._id("SinkBasin")), thing="Mug")
        else:
            self._fetch(mug["objectId"])
        self._add("brew", (Action.PLACE, machine), (Action.TOGGLE_ON, machine))
        return []

    def _slices(self, foods: list[str]) -> list[object]:
        food, dish = self._rng.choice(foods), self._rng.choice(["Plate", "Bowl"])
        self._subject, self._count = {"thing": food, "place": dish}, self._rng.randint(1, 2)
        self._serve([food] * self._count, dish)
        return [self._count, food, preposition(dish), dish]

    def _plate_of_toast(self) -> list[str]:
        self._serve(["Bread"], "Plate")
        return []

    def _put_all(self) -> list[str]:
        items = [obj for obj in self._objects if obj["pickupable"] and obj["objectType"] != "Pan"]
        kind = self._rng.choice(items)["objectType"]
        held_by = {
            base_type(p) for item in self._all(kind) for p in item["parentReceptacles"] or ()
        }
        kinds = {*SURFACES, "BathtubBasin"} - held_by
        place = self._rng.choice([o["objectId"] for o in self._objects if o["objectType"] in kinds])
        for item in self._all(kind):
            self._put(item["objectId"], place)
        self._subject = {"thing": kind, "place": place}
        return [kind, preposition(base_type(place)), base_type(place)]

    def _salad(self) -> list[int]:
        self._serve(["Lettuce", "Tomato", "Potato"], "Plate")
        return [1, 1, 1]

    def _sandwich(self) -> list[int]:
        self._subject["thing"] = filling = self._rng.choice(["Lettuce", "Tomato"])
        self._serve(["Bread", filling, "Bread"], "Plate")
        return [int(filling == "Lettuce"), int(filling == "Tomato")]

    def _water_plant(self) -> list[str]:
        vessel = self._id(self._rng.choice(["Cup", "Bowl", "Mug"]))
        self._fetch(vessel)
        self._rinse(vessel, "fill")
        self._add("water", (Action.POUR, self._id("HousePlant")))
        return []

    # What tasks share.

    def _serve(self, foods: list[str], dish_type: str) -> None:
        """A slice of each food in a clean dish; bread is toasted and potato cooked."""
        dish, table = self._all(dish_type)[0], self._id("DiningTable")
        self._wash(dish)
        if dish["isDirty"] or not any(
            base_type(p) in SURFACES for p in dish["parentReceptacles"] or ()
        ):
            self._put(dish["objectId"], table)
        self._fetch(self._id("Knife"))
        for food in dict.fromkeys(foods):
            self._add("cut", (Action.SLICE, self._id(food)), thing=food)
        for food in foods:
            self._taken[food] = number = self._taken.get(food, 0) + 1
            piece = f"{self._id(food)}|{food}Sliced_{number}"
            self._cook(piece, food)
            steps = (Action.PICKUP, piece), (Action.PLACE, dish["objectId"])
            self._add("serve", *steps, thing=food, place=dish_type)

    def _cook(self, piece: str, food: str) -> None:
        if food == "Bread":
            key, place, switch = "toast", self._id("Toaster"), self._id("Toaster")
        elif food != "Potato":
            return
        elif self._rng.random() < 0.5:
            key, place, switch = "microwave", self._id("Microwave"), self._id("Microwave")
        else:
            key, place, switch = "fry", self._id("Pan"), self._all("StoveKnob")[-1]["objectId"]
        self._add(key, (Action.PICKUP, piece), (Action.PLACE, place), (Action.TOGGLE_ON, switch))

    def _wash(self, item: SceneObject) -> None:
        if item["isDirty"]:
            self._fetch(item["objectId"])
            self._rinse(item["objectId"], "rinse")

    def _rinse(self, item: str, key: str) -> None:
        tap, basin = self._id("Faucet"), self._id("SinkBasin")
        run = (Action.TOGGLE_ON, tap), (Action.TOGGLE_OFF, tap)
        self._add(key, (Action.PLACE, basin), *run, (Action.PICKUP, item), thing=item)

    def _fetch(self, item: str) -> None:
        self._add("fetch", (Action.PICKUP, item), thing=item)

    def _put(self, item: str, place: str) -> None:
        self._add("put", (Action.PICKUP, item), (Action.PLACE, place), thing=item, place=place)

    def _add(self, key: str, *steps: ScriptStep, thing: str = "", place: str = "") -> None:
        self._stages.append(Stage(phrase(self._rng, key, thing, place), list(steps)))

    def _all(self, kind: str) -> list[SceneObject]:
        return [obj for obj in self._objects if obj["objectType"] == kind]

    def _id(self, kind: str) -> str:
        return self._all(kind)[0]["objectId"]
