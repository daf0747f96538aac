"""Other ways to say the template answers. Some are kept from training, to test listening."""

import random
import re

# A pattern of the templates → wordings for training, and wordings that training never sees.
_REWRITES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    r"^The (.+?) is (in front of you|behind you|to your \w+) ((?:in|on) the .+)\.$": (
        (r"\1 is \3, \2", r"It's \3 \2.", r"Look \3 \2", r"There is a \1 \3 \2."),
        (r"You'll find one \3, which stands \2.", r"Somewhere \2, I spotted your \1 \3!"),
    ),
    r"^The (.+?) is (in front of you|behind you|to your \w+)\.$": (
        (r"It's \2.", r"\1 \2", r"There is a \1 \2."),
        (r"You'll find one \2.", r"Somewhere \2, I spotted your \1!"),
    ),
    r"^You should turn (left|right)\.$": (
        (r"Turn \1.", r"go \1", r"It is on your \1", r"\1"),
        (r"Head \1 from here.", r"Try taking a \1, please."),
    ),
    r"^You should turn around\.$": (
        ("Turn around.", "go back", "It is behind you", "other way"),
        ("Spin all the way around.", "You walked past it, head back."),
    ),
    r"^You don't need to move\.$": (
        ("Go straight.", "keep going", "straight ahead", "It is in front of you"),
        ("Carry straight on.", "Just continue ahead, please."),
    ),
    r"to your (left|right)": ((r"on your \1", r"on the \1"), (r"over on the \1-hand side",)),
    r"in front of you": (("ahead", "straight ahead"), ("up ahead",)),
    r"\bcabinet\b": (("cupboard",), ("kitchen cabinet",)),
    r"\bcounter top\b": (("counter", "countertop"), ("kitchen counter",)),
}


def reworded(answer: str, rng: random.Random, unseen: bool = False) -> str:
    for pattern, (for_training, held_out) in _REWRITES.items():
        wordings = held_out if unseen else (*for_training, r"\g<0>")
        answer = re.sub(pattern, rng.choice(wordings), answer)
    return answer


def mirrored(text: str) -> str:
    """As it would be said in the room's mirror image."""
    other = {"left": "right", "right": "left"}
    return re.sub(r"\b(left|right)\b", lambda found: other[found[0]], text.lower())
