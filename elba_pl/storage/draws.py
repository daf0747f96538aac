"""Random draws that depend on their purpose alone, never on batch or order."""

import random


def keyed_random(seed: int | str, *key: str | int) -> random.Random:
    return random.Random(repr((seed, *key)))
