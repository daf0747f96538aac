"""What can be done with each type of object. It is the same in every room."""

from functools import cache

from elba_pl.teach.lexicon import classes_of, uncut_type

SLICEABLE = frozenset({"Apple", "Bread", "Egg", "Lettuce", "Potato", "Tomato"})
PIECE_OF = {kind: kind + ("Cracked" if kind == "Egg" else "Sliced") for kind in sorted(SLICEABLE)}
PICKUPABLE = frozenset(
    """AlarmClock AluminumFoil BaseballBat BasketBall Book Boots Bottle Bowl Box ButterKnife CD
    Candle CellPhone Cloth CreditCard Cup DishSponge Dumbbell Footstool Fork HandTowel Kettle
    KeyChain Knife Ladle Laptop Mug Newspaper Pan PaperTowelRoll Pen Pencil PepperShaker Pillow
    Plate Plunger Pot RemoteControl SaltShaker ScrubBrush SoapBar SoapBottle Spatula Spoon
    SprayBottle Statue TableTopDecor TeddyBear TennisRacket TissueBox ToiletPaper Towel Vase Watch
    WateringCan WineBottle""".split()
).union(SLICEABLE, PIECE_OF.values())
COOKABLE = frozenset({"BreadSliced", "EggCracked", "Potato", "PotatoSliced"})
FILLABLE = frozenset("Bottle Bowl Cup Kettle Mug Pot WateringCan WineBottle".split())
DISHES = frozenset({"Bowl", "Box", "Cup", "Mug", "Pan", "Plate", "Pot"})  # they carry their load
BASINS = frozenset({"BathtubBasin", "SinkBasin", "Bathtub", "Sink"})
# They hold one thing, of these types, at a fixed place.
SEATS = {"Toaster": ("BreadSliced",), "CoffeeMachine": ("Mug",), "StoveBurner": ("Pot", "Pan")}
# Open furniture on which anything may be set down, the roomiest first.
SURFACES = tuple(
    """CounterTop DiningTable Bed Sofa Desk CoffeeTable Dresser SideTable TVStand Ottoman ArmChair
    Shelf Chair Stool Toilet""".split()
)
RECEPTACLES = frozenset(
    """Cabinet CoffeeMachine DogBed Drawer Floor Footstool Fridge GarbageCan HandTowelHolder
    LaundryHamper Microwave Safe StoveBurner Toaster ToiletPaperHanger TowelHolder""".split()
).union(DISHES, BASINS, SURFACES)


def is_piece(object_type: str) -> bool:
    """Return whether this is the type of a slice or a cracked egg."""
    return object_type != uncut_type(object_type)


@cache
def is_a(object_type: str, wanted: str) -> bool:
    """Return whether a type counts as a wanted type or class, such as `Fork` as `Silverware`."""
    return wanted in classes_of(object_type)
