"""A run folder: its manifest, one durable record per episode, and the summary.

An episode's consultations weigh the same few pairs again and again. So a line lists them once, as
`pairs`, and a consultation's `candidates` are places in that list.

- `manifest.json` has `format_version`, `agent_kind` (`paper`, `goal`, or null for any other agent),
  the settings, the ground truth used, and hashes of the code, games, atlas, instances, weights,
  pretrained bases, detector and the user's classes. In AI2-THOR it also names the build.
- `episodes.jsonl` has an `EpisodeRecord` a line, sorted by id once the run is finished. A
  consultation's `candidates` are stored as places in the line's `pairs`.
- `metrics.json` has TEACh's summary keys as fractions, `per_episode`, `questions` as means,
  `net_success` (null without a price), `protocol` (whether the priced one was `followed`, and the
  `departures`), `causes`, `broken`, and `provenance`: the manifest, with the kind of Actioner, the
  versions of the libraries and the kind of machine.
- `timing.json` has seconds by phase for each rank, of the last command that ran episodes here.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from elba_pl.contracts.agent import Consultation
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.records import BROKEN, EpisodeRecord, never_acted
from elba_pl.storage.atomic import discard_drafts, staged
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned, write_versioned
from elba_pl.storage.hashing import differing_keys


class _Heading(msgspec.Struct):
    instance_id: str
    ended_by: str
    traj_len: int


def deserves_retry(episode: _Heading | EpisodeRecord) -> bool:
    """Return whether the machinery broke it, or the agent never got as far as acting."""
    return episode.ended_by in BROKEN or never_acted(episode.ended_by, episode.traj_len)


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


CODE = "code_hash"  # a key of the manifest
_ELSEWHERE = "Choose another --out, or move that folder away."


@dataclass(frozen=True)
class RunFolder:
    root: Path

    @property
    def episodes_file(self) -> Path:
        return self.root / "episodes.jsonl"

    def claim(self, identity: dict[str, Any]) -> set[str]:
        """Start a run here, or go on with the same one. `identity` is what decides its results.

        Returns the ids of the episodes that are done. Those that deserve a retry are not.
        """
        manifest = self.root / "manifest.json"
        if manifest.exists():
            self.refuse_other_code(identity.get(CODE))
            if keys := differing_keys(self.manifest(), identity):
                raise ElbaError(
                    f"{self.root}: it holds a run that differs in {', '.join(keys)}. {_ELSEWHERE}"
                )
        elif self.episodes_file.exists() or (self.root / "metrics.json").exists():
            raise ElbaError(f"{self.root}: it holds results without a manifest. {_ELSEWHERE}")
        else:
            write_versioned(manifest, "run", identity)
        for name in ("manifest.json", "episodes.jsonl", "metrics.json", "timing.json"):
            discard_drafts(self.root / name)
        return self.merge(keep_broken=False)

    def manifest(self) -> dict[str, Any]:
        """Return what decided the results of the run that is here; empty if there is none."""
        path = self.root / "manifest.json"
        return read_versioned(path, "run", _ELSEWHERE) if path.exists() else {}

    def refuse_other_code(self, code: str | None) -> None:
        """Even a finished run is never touched: retrying its episodes would mix two agents."""
        if (stored := self.manifest()) and stored.get(CODE) != code:
            raise ElbaError(
                f"{self.root}: it holds a run that other code made, which `elba report` can show. "
                f"{_ELSEWHERE}"
            )

    def append(self, record: EpisodeRecord, rank: int = 0) -> None:
        """Each rank has a file of its own until `merge`."""
        path = self.root / f"episodes.rank{rank}.jsonl" if rank else self.episodes_file
        try:
            with path.open("ab") as file:
                file.write(encode_record(record) + b"\n")
        except OSError as error:  # a failed write does not name its file
            raise OSError(error.errno, error.strerror, str(path)) from error

    def merge(self, keep_broken: bool = True) -> set[str]:
        """Leave one file, with each episode once and in the order of the ids, and return those."""
        parts = sorted(self.root.glob("episodes.rank*.jsonl"))
        self.episodes_file.touch()
        places: dict[str, tuple[Path, int]] = {}
        for path in (self.episodes_file, *parts):
            for offset, heading in _headings(path):
                if keep_broken or not deserves_retry(heading):
                    places.setdefault(heading.instance_id, (path, offset))
        with staged(self.episodes_file) as draft, draft.open("wb") as merged:
            for _, (path, offset) in sorted(places.items()):
                with path.open("rb") as file:
                    file.seek(offset)
                    merged.write(file.readline())
        for path in parts:
            path.unlink()
        return set(places)

    def records(self, with_logs: bool = True) -> list[EpisodeRecord]:
        """Sorted by instance id. Without logs they lack rival questions and confusion traces."""
        with self.episodes_file.open("rb") as file:
            try:
                records = [decode_record(line, with_logs) for line in file]
            except (msgspec.DecodeError, IndexError) as error:
                raise ElbaError(f"{self.episodes_file}: {error}. {_ELSEWHERE}") from error
        return sorted(records, key=lambda record: record.instance_id)

    def withdraw_metrics(self) -> None:
        """Only a finished run has them."""
        (self.root / "metrics.json").unlink(missing_ok=True)

    def provenance(self) -> dict[str, Any]:
        """That of the finished run; empty if it is not finished."""
        if not (path := self.root / "metrics.json").exists():
            return {}
        remedy = "Delete it, and it is made again from the episodes."
        return dict(read_versioned(path, "run", remedy).get("provenance", {}))

    def write_metrics(self, metrics: dict[str, Any]) -> None:
        write_versioned(self.root / "metrics.json", "run", metrics)

    def write_timing(self, timing: dict[str, Any]) -> None:
        write_versioned(self.root / "timing.json", "run", timing)


def _headings(path: Path) -> Iterator[tuple[int, _Heading]]:
    offset = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):  # a kill or a full disk cut it short
                return
            try:
                yield offset, msgspec.json.decode(line, type=_Heading)
            except msgspec.DecodeError as error:
                raise ElbaError(
                    f"{path}, line {number}: {error}. Delete that line, and its episode is run "
                    "again."
                ) from error
            offset += len(line)
