"""A record as a line of `episodes.jsonl`.

An episode's consultations weigh the same few pairs again and again. So a line lists them once, as
`pairs`, and a consultation's `candidates` are places in that list.
"""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import asdict

from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.records import BROKEN, EpisodeRecord, never_acted


class Heading(msgspec.Struct):
    instance_id: str
    ended_by: str
    traj_len: int

    @property
    def deserves_retry(self) -> bool:
        """The machinery broke it, or the agent never got as far as acting."""
        return self.ended_by in BROKEN or never_acted(self.ended_by, self.traj_len)


class _Consultation(Consultation):
    candidates: list[int]  # type: ignore[assignment]


class _Line(EpisodeRecord, kw_only=True):
    consultations: list[_Consultation]  # type: ignore[assignment]
    pairs: list[Candidate] = []


def with_numbered_pairs(
    consultations: Iterable[Consultation], score_digits: int
) -> tuple[list[dict[str, Any]], list[Candidate]]:
    """Return the consultations as mappings, and the list of pairs that their `candidates` index."""
    places: dict[Candidate, int] = {}
    numbered = [
        asdict(each)
        | {
            "candidates": [places.setdefault(pair, len(places)) for pair in each.candidates],
            "scores": [round(score, score_digits) for score in each.scores],
        }
        for each in consultations
    ]
    return numbered, list(places)


def encode_record(record: EpisodeRecord) -> bytes:
    consultations, pairs = with_numbered_pairs(record.consultations, score_digits=5)
    for each in consultations:
        for moment in ("confusion_before", "confusion_after"):
            each[moment] = each[moment] and _rounded(each[moment])
    return msgspec.json.encode(asdict(record) | {"consultations": consultations, "pairs": pairs})


def _rounded(figures: dict[str, float]) -> dict[str, float]:
    """The digits after these depend on the batch."""
    return {name: float(f"{value:.6g}") for name, value in figures.items()}


def decode_record(line: bytes, with_logs: bool) -> EpisodeRecord:
    fields = asdict(msgspec.json.decode(line, type=_Line))
    pairs = fields.pop("pairs")
    fields["consultations"] = [Consultation(**asdict(each)) for each in fields["consultations"]]
    record = EpisodeRecord(**fields)
    for each in record.consultations:
        if with_logs:
            each.candidates = [pairs[place] for place in each.candidates]
        else:
            each.candidates, each.scores, each.confusion_before = [], [], {}
            each.confusion_after = None
    if not with_logs:
        record.confusion_trace = {}
    return record
