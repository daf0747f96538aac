"""The lexicon: what people call each object type, and each of TEACh's classes."""

from collections import defaultdict

from elba_pl.teach.lexicon import preposition, uncut_type, words

# Each is also called by its own name in words. Names are singular, but for those that have none.
_OTHER_NAMES = {
    "AlarmClock": "clock, alarm",
    "AluminumFoil": "foil, tin foil, aluminium foil",
    "Apple": "",
    "ArmChair": "recliner, easy chair, lounge chair, sofa chair",
    "BaseballBat": "bat",
    "BasketBall": "ball",
    "Bathtub": "tub, bath, bath tub, bathtub basin",
    "Bed": "mattress",
    "Blinds": "blind",
    "Book": "novel, textbook, notebook",
    "Boots": "boot, shoe",
    "Bottle": "glass bottle, water bottle, jar, jug, carafe",
    "Bowl": "",
    "Box": "cardboard box, carton, container",
    "Bread": "loaf, loaf of bread, bread loaf, toast",
    "ButterKnife": "table knife",
    "CD": "disc, disk, dvd, compact disc",
    "Cabinet": "cupboard, vanity, pantry, closet, wardrobe, cabinetry",
    "Candle": "candle stick, candle holder",
    "Cart": "trolley",
    "CellPhone": "phone, mobile, mobile phone, smart phone, iphone, telephone, cell",
    "Chair": "seat",
    "Cloth": "rag, wash cloth, wash rag, dish cloth, dish rag, flannel, handkerchief, clothe, "
    "face cloth, tea towel, dish towel",
    "CoffeeMachine": "coffee maker, espresso machine, coffee pot, machine, brewer, maker",
    "CoffeeTable": "cocktail table",
    "CounterTop": "counter, work top, island, work surface, bench, kitchen island, sink counter",
    "CreditCard": "card, bank card, debit card",
    "Cup": "glass, tumbler, wine glass, goblet, tea cup, chalice, glass cup",
    "Curtains": "curtain, drape",
    "Desk": "",
    "DeskLamp": "lamp, table lamp, desk light, bedside lamp, reading lamp",
    "Desktop": "desktop computer, pc",
    "DiningTable": "table, dinner table, kitchen table, dining room table",
    "DishSponge": "sponge",
    "DogBed": "dog s bed, dogs bed, pet bed",
    "Drawer": "desk drawer, dresser drawer, cabinet drawer, table drawer, night stand drawer",
    "Dresser": "chest of drawers, chest, bureau, sideboard, credenza",
    "Dumbbell": "weight",
    "Egg": "",
    "Faucet": "tap, water, water tap, sink faucet, sink tap, spigot",
    "Floor": "ground, carpet, rug",
    "FloorLamp": "standing lamp, tall lamp",
    "Footstool": "foot stool",
    "Fork": "",
    "Fridge": "refrigerator, freezer, ice box, frig",
    "GarbageBag": "trash bag, bin bag, rubbish bag",
    "GarbageCan": "trash, bin, trash can, garbage, trash bin, garbage bin, waste basket, rubbish, "
    "waste bin, rubbish bin, dust bin, recycling bin, recycle bin, recycling, waste paper basket, "
    "basket",
    "HandTowel": "",
    "HandTowelHolder": "towel ring, hand towel ring, hand towel rack",
    "HousePlant": "plant, potted plant, pot plant, flower",
    "Kettle": "tea kettle, tea pot",
    "KeyChain": "key, key ring, car key",
    "Knife": "kitchen knife, chef knife",
    "Ladle": "scoop, soup ladle",
    "Laptop": "computer, lap top, laptop computer",
    "LaundryHamper": "hamper, laundry basket, laundry, laundry bin",
    "Lettuce": "cabbage, lattice, head of lettuce, lettuce head",
    "LightSwitch": "light, wall switch, ceiling light, main light, overhead light, big light, "
    "room light",
    "Microwave": "microwave oven, micro, micro oven",
    "Mirror": "",
    "Mug": "coffee mug, coffee cup, coffee",
    "Newspaper": "paper, news paper, magazine",
    "Ottoman": "foot rest, pouf",
    "Painting": "picture",
    "Pan": "frying pan, skillet, fry pan",
    "PaperTowelRoll": "paper towel, kitchen roll",
    "Pen": "",
    "Pencil": "",
    "PepperShaker": "pepper, grinder, pepper grinder, pepper mill",
    "Pillow": "cushion, throw pillow",
    "Plate": "dish, saucer, platter, tray",
    "Plunger": "toilet plunger",
    "Poster": "",
    "Pot": "sauce pan, cooking pot",
    "Potato": "spud, tater",
    "RemoteControl": "remote, tv remote, television remote, controller, clicker, "
    "remote controller, tv remote control, control",
    "Safe": "vault, lock box",
    "SaltShaker": "salt, shaker",
    "ScrubBrush": "brush, toilet brush, scrubbing brush",
    "Shelf": "book shelf, book case, rack, mantel, mantle",
    "ShelvingUnit": "shelving",
    "ShowerCurtain": "",
    "ShowerDoor": "",
    "ShowerGlass": "",
    "ShowerHead": "shower",
    "SideTable": "night stand, end table, bedside table, night table, stand",
    "Sink": "basin, sink basin, wash basin",
    "SoapBar": "soap, bar of soap, bar soap, bar",
    "SoapBottle": "soap dispenser, dispenser, liquid soap, dish soap, hand soap, bottle of soap, "
    "lotion, lotion bottle, bottle of lotion, soap pump, soap container, container of soap, "
    "hand soap bottle, pump bottle, hand soap dispenser, bottle of hand soap, "
    "bottle of liquid soap, lotion dispenser, washing up liquid, detergent, shampoo",
    "Sofa": "couch, settee, love seat",
    "Spatula": "turner",
    "Spoon": "tea spoon",
    "SprayBottle": "spray, sprayer, cleaner, squirt bottle, cleaning spray, bottle of cleaner, "
    "bottle of spray, spray cleaner, cleaning bottle, bottle of cleaning spray",
    "Statue": "figurine, sculpture, statuette, trophy, figure",
    "Stool": "bar stool",
    "StoveBurner": "stove, burner, stove top, hob, cook top, range, cooker, oven",
    "StoveKnob": "knob, dial, burner knob, stove dial",
    "TVStand": "television stand, tv table, tv cabinet, entertainment center, tv unit",
    "TableTopDecor": "",
    "TeddyBear": "teddy, bear, stuffed animal",
    "Television": "tv, telly, tv set",
    "TennisRacket": "racket, racquet, tennis racquet",
    "TissueBox": "tissue, box of tissues, kleenex, kleenex box, box of kleenex, tissue paper, "
    "box of tissue, tissues box",
    "Toaster": "",
    "Toilet": "toilet tank, toilet seat, water closet, loo, lavatory, commode, tank, water tank",
    "ToiletPaper": "toilet roll, toilet paper roll, roll, loo roll, tp, toilet tissue, tube, "
    "cardboard tube, roll of toilet paper",
    "ToiletPaperHanger": "toilet paper holder, holder, toilet roll holder, hanger, "
    "toilet paper dispenser, toilet paper hook",
    "Tomato": "",
    "Towel": "bath towel",
    "TowelHolder": "towel rack, towel rail, towel bar",
    "VacuumCleaner": "vacuum, hoover",
    "Vase": "flower vase, glass vase",
    "Watch": "wrist watch",
    "WateringCan": "water can, watering pot, pitcher",
    "Window": "",
    "WineBottle": "wine, bottle of wine",
}
# Likewise for TEACh's classes of types.
_OTHER_GROUP_NAMES = {
    "Appliances": "appliance",
    "Chairs": "seating",
    "CleaningProducts": "cleaning product, cleaning supply",
    "Computers": "",
    "Condiments": "condiment, seasoning",
    "Cookware": "pots and pans",
    "Dishware": "crockery",
    "Drinkware": "drink ware, glassware",
    "Electronics": "electronic, electronic device, gadget, device",
    "Food": "",
    "Fruit": "",
    "Furniture": "",
    "HygieneProducts": "hygiene product, toiletry",
    "KitchenUtensils": "utensil, kitchen utensil",
    "Knives": "",
    "Lamps": "",
    "Lights": "",
    "MediaEntertainment": "media",
    "RoomDecor": "decor, decoration, ornament",
    "Silverware": "cutlery, flatware",
    "SmallHandheldObjects": "small handheld object, handheld object, small handheld item, "
    "handheld item, small object, small item, hand held object",
    "Soap": "",
    "SportsEquipment": "sports gear, sports item, sporting goods",
    "Tables": "",
    "Tableware": "table ware",
    "Vegetables": "vegetable, veggie, veg",
    "WritingUtensils": "writing utensil, stationery",
}
# These classes are called by the name of one member, or its plural, so context must tell.
_NO_OWN_NAME = {"Chairs", "Computers", "Knives", "Lamps", "Lights", "Soap", "Tables"}
_SURFACES = "SideTable CoffeeTable Desk Dresser CounterTop TVStand Shelf"

# What else people mean by a name.
_ALSO = {
    "table": f"{_SURFACES} Tables", "kitchen table": "CounterTop SideTable",
    "stand": "TVStand Dresser Shelf Cart", "night stand": "Dresser", "rack": "Cart TowelHolder",
    "shelf": "Cart", "island": "DiningTable", "bench": "Ottoman Sofa",
    "cupboard": "Drawer", "sofa": "ArmChair", "jug": "WateringCan",
    "cabinet": "Drawer Dresser Shelf", "vanity": "CounterTop Drawer", "chair": "ArmChair Chairs",
    "seat": "ArmChair Sofa Chairs", "foot stool": "Ottoman", "stool": "Ottoman",
    "lamp": "FloorLamp Lamps", "light": "DeskLamp FloorLamp Lights",
    "computer": "Desktop Computers", "stove": "StoveKnob", "burner": "StoveKnob",
    "hob": "StoveKnob", "stove top": "StoveKnob", "stove burner": "StoveKnob",
    "oven": "Microwave", "sink": "Faucet", "machine": "Microwave",
    "cup": "Mug", "glass": "Bottle Mug", "coffee cup": "Cup", "dish": "Bowl Dishware",
    "bottle": "SprayBottle SoapBottle WineBottle", "jar": "Vase Cup Candle",
    "soap": "SoapBottle Soap", "hand soap": "SoapBar", "cleaner": "SoapBottle",
    "towel": "HandTowel Cloth", "hand towel": "Cloth", "cloth": "HandTowel", "rag": "HandTowel",
    "wash cloth": "HandTowel", "knife": "ButterKnife Knives", "spoon": "Ladle",
    "pan": "Pot", "pot": "Pan Kettle", "sauce pan": "Pan", "shaker": "PepperShaker Condiments",
    "box": "TissueBox", "tissue": "ToiletPaper", "tissue paper": "ToiletPaper",
    "paper": "ToiletPaper", "roll": "PaperTowelRoll", "holder": "TowelHolder HandTowelHolder",
    "container": "Bowl Cup Mug Vase Bottle SoapBottle SprayBottle GarbageCan Pot",
    "vase": "Bottle", "glass vase": "Bottle", "magazine": "Book", "bed": "DogBed",
    "shelving unit": "Shelf SideTable Cart", "shelving": "Shelf Cart", "couch": "ArmChair",
    "dresser": "Drawer", "drawer": "Cabinet", "tea pot": "WateringCan", "kitchen knife": "Knives",
    "vegetable": "Lettuce Potato", "fruit": "Apple", "tube": "PaperTowelRoll",
    "dispenser": "ToiletPaperHanger", "pitcher": "Kettle", "notebook": "Laptop",
    "footstool": "Ottoman", "basket": "LaundryHamper", "cooker": "StoveKnob",
}  # fmt: skip
# Those of its names that the Commander says, where they are not just the class's own words.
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


def _meanings() -> dict[str, tuple[str, ...]]:
    found: dict[str, list[str]] = defaultdict(list)
    for name in CLASSES:
        for each in NAMES[name]:
            found[each].append(name)
    return {name: (*first, *_ALSO.get(name, "").split()) for name, first in found.items()}


GROUPS = tuple(_OTHER_GROUP_NAMES)
CLASSES = (*_OTHER_NAMES, *GROUPS)
# A class → the names that usually mean it, its own first.
NAMES = {
    name: (*([] if name in _NO_OWN_NAME else [words(name)]), *filter(None, others.split(", ")))
    for name, others in (_OTHER_NAMES | _OTHER_GROUP_NAMES).items()
}
# A name → the classes that it may mean, the usual one first.
MEANINGS = _meanings()


def spoken_names(name: str) -> list[str]:
    """Return the everyday names of a type or class, among which the Commander chooses."""
    return _SPOKEN.get(name, words(name)).split(", ")


def noun(kind: str) -> str:
    """Return the agent's name for a type or class: `TomatoSliced` → `tomato slice`."""
    whole = uncut_type(kind).removesuffix("Basin")
    name = next(iter(NAMES.get(whole, ())), words(whole))
    return "cracked " * kind.endswith("Cracked") + name + " slice" * kind.endswith("Sliced")


def place_text(place: str) -> str:
    """Such as `in the sink`."""
    return f"{preposition(place.removesuffix('Basin'))} the {noun(place)}"


def plural(name: str) -> str:
    """`knife` → `knives`, `bar of soap` → `bars of soap`."""
    head, of, rest = name.partition(" of ")
    if head.endswith(("ife", "elf", "oaf")):
        head = head.removesuffix("e").removesuffix("f") + "ves"
    elif head.endswith(("ss", "sh", "ch", "x", "ato")):
        head += "es"
    elif head.endswith("y") and not head.endswith("ey"):
        head = head[:-1] + "ies"
    elif not head.endswith("s"):
        head += "s"
    return head + of + rest
