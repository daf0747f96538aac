"""A run folder: its manifest, one durable record per episode, and the summary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned, write_versioned
from elba_pl.storage.hashing import differing_keys

_ELSEWHERE = "Choose another --out, or move that folder away."


@dataclass(frozen=True)
class RunFolder:
    root: Path

    @property
    def episodes_file(self) -> Path:
        return self.root / "episodes.jsonl"

    def claim(self, identity: dict[str, Any]) -> None:
        """Start a run here, or go on with the same one. `identity` is what decides its results."""
        manifest = self.root / "manifest.json"
        if manifest.exists():
            if keys := differing_keys(read_versioned(manifest, "run", _ELSEWHERE), identity):
                raise ElbaError(
                    f"{self.root}: it holds a run that differs in {', '.join(keys)}. {_ELSEWHERE}"
                )
        elif self.episodes_file.exists():
            raise ElbaError(f"{self.root}: it holds episodes without a manifest. {_ELSEWHERE}")
        else:
            write_versioned(manifest, "run", identity)
        with self.episodes_file.open("a+b") as file:
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)  # a kill can cut the last line short

    def append(self, record: EpisodeRecord) -> None:
        with self.episodes_file.open("ab") as file:
            file.write(msgspec.json.encode(record) + b"\n")

    def records(self) -> list[EpisodeRecord]:
        """Sorted by instance id."""
        try:
            records = msgspec.json.Decoder(EpisodeRecord).decode_lines(
                self.episodes_file.read_bytes()
            )
        except msgspec.DecodeError as error:
            raise ElbaError(f"{self.episodes_file}: {error}. {_ELSEWHERE}") from error
        return sorted(records, key=lambda record: record.instance_id)

    def write_metrics(self, metrics: dict[str, Any]) -> None:
        write_versioned(self.root / "metrics.json", "run", metrics)
