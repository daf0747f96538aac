"""What the scripted Commander asks for, and the interactions that do it."""

import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import preposition, words
from elba_pl.teach.objects import SceneObject

Use = tuple[Action, str]  # an interaction and the id of its object


class Stage(NamedTuple):
    """An instruction and what the Driver does about it."""

    instruction: str
    uses: list[Use]


class Script(NamedTuple):
    task_name: str
    task_params: list[str]
    request: str
    stages: list[Stage]


class Writer:
    """Writes scripts for one room as it stands."""

    def __init__(self, objects: Sequence[SceneObject], chance: random.Random) -> None:
        self._objects = objects
        self._chance = chance

    def script(self, is_kitchen: bool) -> Script:
        in_kitchen: list[Callable[[], Script]] = [
            self._coffee, self._water_plant, self._clean, self._slice, self._toast,
        ]  # fmt: skip
        return self._chance.choice(in_kitchen)() if is_kitchen else self._put_all()

    def _coffee(self) -> Script:
        machine = self._id("CoffeeMachine")
        stages = self._fetch_clean("Mug")
        brew = [(Action.PLACE, machine), (Action.TOGGLE_ON, machine)]
        if self._all("Mug")[0]["isDirty"]:
            stages.append(
                self._stage(
                    "pour out the water|empty the mug", [(Action.POUR, self._id("SinkBasin"))]
                )
            )
        stages.append(
            self._stage(
                "put the mug in the coffee machine and turn it on|now brew the coffee", brew
            )
        )
        return Script(
            "Coffee", [], self._say("Make a mug of coffee.|I would like some coffee."), stages
        )

    def _water_plant(self) -> Script:
        cup = self._chance.choice(["Cup", "Bowl"])
        stages = [
            self._fetch(cup),
            self._stage(f"fill the {words(cup)} with water|fill it in the sink", self._rinse(cup)),
            self._stage(
                "pour it on the plant|now water the house plant",
                [(Action.POUR, self._id("HousePlant"))],
            ),
        ]
        return Script(
            "Water Plant", [], self._say("Water the plant.|The plant is thirsty."), stages
        )

    def _clean(self) -> Script:
        dish = self._chance.choice(["Cup", "Bowl", "Plate", "Mug"])
        self._all(dish)[0]["isDirty"] = True
        request = self._say(f"Clean the {words(dish)}.|Please wash the dirty {words(dish)}.")
        return Script("Clean All X", [dish], request, self._fetch_clean(dish))

    def _slice(self) -> Script:
        food = self._chance.choice(["Tomato", "Lettuce"])
        self._all("Plate")[0]["isDirty"] = False
        serve = [(Action.PICKUP, self._piece(food)), (Action.PLACE, self._id("Plate"))]
        stages = [
            *self._cut(food),
            self._stage(f"put a slice on the plate|serve one {words(food)} slice", serve),
        ]
        request = self._say(
            f"Serve a slice of {words(food)} on a plate.|I need one {words(food)} slice."
        )
        return Script("N Slices Of X In Y", ["1", food, "on", "Plate"], request, stages)

    def _toast(self) -> Script:
        piece, toaster = self._piece("Bread"), self._id("Toaster")
        self._all("Plate")[0]["isDirty"] = False
        toast = [(Action.PICKUP, piece), (Action.PLACE, toaster), (Action.TOGGLE_ON, toaster)]
        serve = [(Action.PICKUP, piece), (Action.PLACE, self._id("Plate"))]
        stages = [
            *self._cut("Bread"),
            self._stage("toast a slice|put a slice in the toaster and turn it on", toast),
            self._stage("put the toast on the plate|serve it on the plate", serve),
        ]
        return Script(
            "Plate Of Toast", [], self._say("Make a plate of toast.|I want toast."), stages
        )

    def _put_all(self) -> Script:
        kind = self._chance.choice(["Book", "Newspaper", "Pillow", "RemoteControl"])
        items = self._all(kind)
        taken = {parent for item in items for parent in item["parentReceptacles"] or ()}
        free = [o for o in self._objects if o["receptacle"] and o["objectId"] not in taken]
        place = self._chance.choice([o for o in free if o["objectType"] != "Floor"])
        where = f"{preposition(place['objectType'])} the {words(place['objectType'])}"
        stages = [
            self._stage(
                f"put a {words(kind)} {where}|take the {words(kind)} and leave it {where}",
                [(Action.PICKUP, item["objectId"]), (Action.PLACE, place["objectId"])],
            )
            for item in items
        ]
        request = f"Put every {words(kind)} {where}."
        return Script("Put All X On Y", [kind, "on", place["objectType"]], request, stages)

    def _fetch(self, kind: str) -> Stage:
        name = words(kind)
        return self._stage(
            f"get the {name}|find a {name}|pick up the {name}", [(Action.PICKUP, self._id(kind))]
        )

    def _fetch_clean(self, kind: str) -> list[Stage]:
        stages = [self._fetch(kind)]
        if self._all(kind)[0]["isDirty"]:
            stages.append(
                self._stage(f"rinse the {words(kind)}|wash it in the sink", self._rinse(kind))
            )
        return stages

    def _rinse(self, kind: str) -> list[Use]:
        tap = self._id("Faucet")
        return [
            (Action.PLACE, self._id("SinkBasin")),
            (Action.TOGGLE_ON, tap),
            (Action.TOGGLE_OFF, tap),
            (Action.PICKUP, self._id(kind)),
        ]

    def _cut(self, food: str) -> list[Stage]:
        cut = [(Action.SLICE, self._id(food)), (Action.PLACE, self._id("DiningTable"))]
        return [
            self._fetch("Knife"),
            self._stage(f"slice the {words(food)}|cut the {words(food)}", cut),
        ]

    def _stage(self, wordings: str, uses: list[Use]) -> Stage:
        return Stage(self._say(wordings), uses)

    def _say(self, wordings: str) -> str:
        return self._chance.choice(wordings.split("|"))

    def _all(self, kind: str) -> list[SceneObject]:
        return [obj for obj in self._objects if obj["objectType"] == kind]

    def _id(self, kind: str) -> str:
        return self._all(kind)[0]["objectId"]

    def _piece(self, food: str) -> str:
        return f"{self._id(food)}|{food}Sliced_1"
