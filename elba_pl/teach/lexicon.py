"""Object types, their classes, and their names in plain words."""

import re
from functools import cache, lru_cache

_CLASS_MEMBERS = {
    "Appliances": "CoffeeMachine Fridge Microwave StoveBurner StoveKnob Toaster VacuumCleaner",
    "Chairs": "ArmChair Chair Sofa Stool",
    "CleaningProducts": "Cloth DishSponge GarbageBag PaperTowel Plunger ScrubBrush SoapBar "
    "SoapBottle SprayBottle TissueBox ToiletPaper VacuumCleaner",
    "Computers": "Desktop Laptop",
    "Condiments": "PepperShaker SaltShaker",
    "Cookware": "Kettle Knife Ladle Pan Pot Spatula",
    "Dishware": "Bowl Plate",
    "Drinkware": "Bottle Cup Mug",
    "Electronics": "AlarmClock CellPhone Desktop Laptop RemoteControl Television",
    "Food": "Apple AppleSliced Bread BreadSliced Egg EggCracked Lettuce LettuceSliced Potato "
    "PotatoSliced Tomato TomatoSliced",
    "Fruit": "Apple AppleSliced Tomato TomatoSliced",
    "Furniture": "ArmChair Bed Chair CoffeeTable Desk DiningTable Dresser Footstool Ottoman Shelf "
    "SideTable Sofa Stool TVStand",
    "HygieneProducts": "HandTowel SoapBar SoapBottle TissueBox Towel",
    "KitchenUtensils": "ButterKnife Fork Knife Ladle Spatula Spoon",
    "Knives": "ButterKnife Knife",
    "Lamps": "DeskLamp FloorLamp",
    "Lights": "DeskLamp FloorLamp LightSwitch",
    "MediaEntertainment": "Book CD CellPhone Desktop Laptop Newspaper RemoteControl Television",
    "RoomDecor": "AlarmClock Candle HousePlant RoomDecor Statue TableTopDecor TeddyBear Vase "
    "WineBottle",
    "Silverware": "ButterKnife Fork Spoon",
    "SmallHandheldObjects": "Book CD CellPhone CreditCard KeyChain Pen Pencil RemoteControl Watch",
    "Soap": "SoapBar SoapBottle",
    "SportsEquipment": "BaseballBat BasketBall Dumbbell TennisRacket",
    "Tables": "CoffeeTable Desk DiningTable Shelf SideTable",
    "Tableware": "Bottle Bowl Cup Mug PepperShaker Plate SaltShaker WineBottle",
    "Vegetables": "Lettuce LettuceSliced Potato PotatoSliced",
    "WallDecor": "Blinds Curtains Painting Poster ShowerCurtain Window",
    "WaterSources": "Faucet ShowerHead Toilet",
    "WritingUtensils": "Pen Pencil",
}

# What E.T. can point at. Index 0 is "no object".
OBJECT_CLASSES = tuple(
    """None AlarmClock Apple ArmChair BaseballBat BasketBall Bathtub Bed Blinds Book Bottle Bowl Box
    Bread ButterKnife CD Cabinet Candle CellPhone Chair Cloth CoffeeMachine CoffeeTable CounterTop
    CreditCard Cup Desk DiningTable DishSponge DogBed Drawer Dresser Egg Faucet Floor Fork Fridge
    GarbageCan HandTowel HandTowelHolder HousePlant Kettle KeyChain Knife Ladle Laptop LaundryHamper
    Lettuce LightSwitch Microwave Mug Newspaper Ottoman Pan PaperTowelRoll Pen Pencil PepperShaker
    Pillow Plate Pot Potato RemoteControl Safe SaltShaker ScrubBrush Shelf ShowerCurtain ShowerDoor
    ShowerHead SideTable Sink SoapBar SoapBottle Sofa Spatula Spoon SprayBottle Statue Stool
    StoveBurner StoveKnob TVStand TeddyBear Television TennisRacket TissueBox Toaster Toilet
    ToiletPaper Tomato Towel TowelHolder Vase Watch WateringCan WineBottle""".split()
)
CLASS_INDEX = {name: index for index, name in enumerate(OBJECT_CLASSES)}

# These stand for each other in every type test.
TWIN_TYPES = {
    "Sink": "SinkBasin", "SinkBasin": "Sink", "Bathtub": "BathtubBasin", "BathtubBasin": "Bathtub",
}  # fmt: skip

# What is in one of these cannot be seen or reached until it is opened.
SHUT_AWAY = frozenset({"Cabinet", "Drawer", "Fridge", "Microwave", "Safe"})

_HOLD_INSIDE = frozenset(
    "Bathtub Bowl Box Cabinet CoffeeMachine Cup Drawer Fridge GarbageCan LaundryHamper Microwave "
    "Mug Pan Pot Safe Sink Toaster".split()
)


@cache
def classes_of(object_type: str) -> tuple[str, ...]:
    """The `simbotObjectClass` of a type: itself, its twin, then its classes."""
    twin = [TWIN_TYPES[object_type]] if object_type in TWIN_TYPES else []
    classes = [name for name, members in _CLASS_MEMBERS.items() if object_type in members.split()]
    return (object_type, *twin, *classes)


def base_type(object_id: str) -> str:
    """The type by which sub-goals and E.T. name an id: a slice is `Bread`, a basin `Sink`."""
    return object_id.partition("|")[0]


def exact_type(object_id: str) -> str:
    """The type by which an EDH goal names its subject: `BreadSliced`, `SinkBasin`."""
    segments = object_id.split("|")
    return segments[0] if len(segments) == 4 else segments[-1].partition("_")[0]


def source_id(object_id: str) -> str:
    """The id of the object that a piece was cut from; a whole object's own id."""
    return "|".join(object_id.split("|")[:4])


def uncut_type(object_type: str) -> str:
    return object_type.replace("Sliced", "").replace("Cracked", "")


@lru_cache(maxsize=4096)
def words(object_type: str) -> str:
    """`CounterTop` → `counter top`, `TVStand` → `tv stand`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", object_type).lower()


def preposition(receptacle_type: str) -> str:
    return "in" if receptacle_type in _HOLD_INSIDE else "on"
