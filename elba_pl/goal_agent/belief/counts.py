"""Cues for how many slices or dishes are wanted, and on what they are served."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from elba_pl.goal_agent.belief.wording import Word

_SLICED = frozenset("Bread Potato Tomato Lettuce Apple".split())
_AMOUNTS = frozenset("1 2 3 4 5 6 a another more third".split())
_BETWEEN = frozenset("slice slices of cook more the clean mug cup toast fresh x".split())
_AGAIN = frozenset("another more again other third".split())
_PIECES = ("slice", "slices")


def topic_of(word: Word) -> str | None:
    if word.name in _SLICED:
        return word.name
    return word.text if word.text in ("coffee", "salad", "sandwich") else None


def amount_before(line: Sequence[Word], at: int) -> str:
    """Return the amount in a phrase such as `2 cooked slices of`, which ends before `at`."""
    start = at
    while start and line[start - 1].text in _BETWEEN - {"more"}:
        start -= 1
    if start > 1 and line[start - 1].text == "more" and line[start - 2].text.isdigit():
        return f"{line[start - 2].text} more"
    return line[start - 1].text if start and line[start - 1].text in _AMOUNTS else ""


def count_cues(said: Sequence[tuple[bool, Sequence[Word]]]) -> dict[str, set[str]]:
    """Return, for each topic that is named, cues that read alike for all topics.

    The topic `slice` gathers those of all foods. A line that names no food is about the last one.
    """
    cues: dict[str, set[str]] = defaultdict(set)
    amounts: dict[str, list[str]] = defaultdict(list)
    times: Counter[str] = Counter()
    latest = "slice"
    for is_order, line in said:
        texts = [word.text for word in line]
        about = {at: topic for at, word in enumerate(line) if (topic := topic_of(word))}
        tag = "" if is_order else "driver "
        if not about:
            tag += "unsaid "
            about = {at: latest for at, text in enumerate(texts) if text in _PIECES}
            if is_order:
                cues[latest] |= {f"later {text}" for text in texts if text in _AGAIN | _AMOUNTS}
        for at, latest in about.items():
            amount, near = amount_before(line, at), texts[max(0, at - 2) : at + 2]
            pieces = next((text for text in near if text in _PIECES), "")
            found = {"named", f"amount {amount}", f"amount {amount} {pieces}", f"as {pieces}"}
            found |= {f"plural {line[at].is_plural}", f"next {' '.join(texts[at + 1 : at + 2])}"}
            found |= {f"with {text}" for text in texts if text in _AGAIN | _AMOUNTS | {"each"}}
            if "each" in texts or not amount:
                found |= {f"shares {text} {'each' in texts}" for text in texts if text.isdigit()}
            cues[latest] |= {tag + cue for cue in found}
            times[latest] += is_order
            if amount and is_order and (pieces or amount != "a"):
                amounts[latest].append(amount)
    amounts["slice"] += [amount for food in sorted(_SLICED) for amount in amounts[food]]
    cues["slice"] = cues["slice"].union(*(cues[food] for food in _SLICED))
    for topic, found in cues.items():
        if found:
            found |= {f"times {min(times[topic], 5)}", *_summary(amounts[topic])}
    return cues


def _summary(amounts: Sequence[str]) -> set[str]:
    """Return the last and the largest number, and the total if `another` adds one."""
    total, numbers = 0, []
    for amount in amounts:
        if amount.isdigit() or amount == "a":
            numbers.append(1 if amount == "a" else int(amount))
            total = max(total, numbers[-1])
        else:
            total = max(total, 1) + (int(amount[0]) if amount[0].isdigit() else 1)
    return {f"total {total}", f"last {numbers[-1:]}", f"most {max(numbers, default=0)}"}


def dish_cues(orders: Sequence[Sequence[Word]], topic: str, values: Sequence[str]) -> set[str]:
    """Return cues for which of a few objects goes with a topic."""
    values = [*values, "Tables"] if "DiningTable" in values else values
    cues, named, latest = set(), [], None
    for line in orders:
        texts = {word.text for word in line}
        for word in line:
            latest = topic_of(word) or latest
            if word.name in values:
                named.append(word.name)
                marks = texts & {"put", "serve", "clean", "slice", "slices", "all", "everything"}
                cues |= {f"{word.name} {mark} {latest == topic}" for mark in ("", *marks)}
    return cues | {
        f"last {named[-1:]}",
        f"most {Counter(named).most_common(1)[0][0] if named else ''}",
    }
