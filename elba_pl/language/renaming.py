"""Puts other objects into a training sentence, so that no wording is tied to one."""

from collections.abc import Collection, Sequence
from random import Random

from elba_pl.language.names import NAMES, plural
from elba_pl.language.tokens import Token

# A sentence has the same reading with one of these in the place of another.
_ALIKE = [
    each.split()
    for each in (
        "Apple Lettuce Potato Tomato",
        "Bowl Cup Kettle Pan Plate Pot",
        "Cabinet Drawer Safe",
        "DeskLamp FloorLamp Television",
        "ArmChair Bed Chair CoffeeTable CounterTop Desk DiningTable Dresser Ottoman Shelf "
        "SideTable Sofa Stool TVStand",
        "AlarmClock Book Candle CD CellPhone Cloth CreditCard DishSponge Fork KeyChain Ladle "
        "Newspaper Pen Pencil PepperShaker Pillow RemoteControl SaltShaker SoapBar SoapBottle "
        "Spatula Spoon SprayBottle Statue TissueBox ToiletPaper Towel Vase Watch",
    )
]
_OWN_NAME = 0.6  # how often the class that is put in is called by its own name


def with_other_names(
    tokens: Sequence[Token], nouns: Collection[str | None], rng: Random
) -> list[Token]:
    """Return the tokens with each class that one of `nouns` names swapped throughout."""
    renamed, swaps = [*tokens], dict[str, str]()
    for group in _ALIKE:
        swaps |= zip(group, rng.sample(group, len(group)), strict=True)
    for at, token in enumerate(tokens):
        if token.name and token.name in nouns and token.meanings[0] in swaps:
            names = NAMES[swaps[token.meanings[0]]]
            name = names[0] if rng.random() < _OWN_NAME else rng.choice(names)
            renamed[at] = Token(plural(name) if token.is_plural else name, name, token.is_plural)
    return renamed
