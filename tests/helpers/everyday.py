"""Reads `tests/goal_agent/reader/everyday.txt`, and writes a reading in its notation."""

from pathlib import Path

from elba_pl.contracts.goals import SentenceReading
from elba_pl.language.which import which_text

TOPIC = "Mug"


def everyday_cases(name="everyday.txt"):
    lines = (Path(__file__).parents[1] / "goal_agent" / "reader" / name).read_text().splitlines()
    return [tuple(line.split(" | ")) for line in lines if not line.startswith("#")]


def in_full(reading: SentenceReading) -> str:
    """With an instruction's spots and descriptions, and whether it left anything unread."""
    spots = [f"{name}@{spot}" for name, spot in reading.spots]
    more = [*spots, *(f"({which_text(each)})" for each in reading.which)]
    return " ".join([in_short(reading), *more, *["unread"] * bool(reading.goal and reading.unread)])


def in_short(reading: SentenceReading) -> str:
    if reading.option:
        return f"option {reading.option}"
    if reading.is_choice:
        return f"choice {reading.number or ' '.join(reading.named)}"
    if reading.kind == "place":
        side, container, near = reading.place.side, reading.place.container, reading.place.near
        parts = ["place", side, container and f"in={container}", near and f"near={near}"]
        return " ".join(filter(None, parts))
    if reading.kind != "instruction":
        return reading.kind
    entries = [
        entry.object
        + (f"*{entry.count}" if entry.count != 1 else "")
        + (f">{entry.place}" if entry.place else "")
        + "".join(f"+{state}" for state in entry.states)
        for entry in reading.goal
    ]
    flags = ["last"] * reading.is_last + ["other"] * reading.is_other
    return " ".join(entries + [f"-{name}" for name in reading.avoid] + flags)
