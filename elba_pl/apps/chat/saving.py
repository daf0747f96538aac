"""A conversation as a run folder of one episode."""

from dataclasses import asdict
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from elba_pl.apps.assembly import ground_truth_used
from elba_pl.apps.chat.conversation import Conversation
from elba_pl.apps.config import EvalConfig
from elba_pl.apps.models import Models
from elba_pl.corpus.corpus import Corpus, InstanceSource
from elba_pl.corpus.cutting import CUT_VERSION
from elba_pl.report.run_folder import RunFolder
from elba_pl.report.viewer.source import TYPED
from elba_pl.rollout.summary import elba_summary, teach_summary
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.hashing import hash_value
from elba_pl.training.workspace import runs_folder

_PLACES = ("data", "out", "weights", "thor", "detector")
_LOGS = ("consultations", "confusion_trace")


class Archive:
    def __init__(
        self, config: EvalConfig, corpus: Corpus, models: Models, source: InstanceSource
    ) -> None:
        self.root = config.out or runs_folder(corpus, config) / "chat"
        self.root.mkdir(parents=True, exist_ok=True)  # now, and not after a conversation
        self._config = config
        weights = models.require(models.used_by(config))
        settings = {key: value for key, value in asdict(config).items() if key not in _PLACES}
        self._identity: dict[str, Any] = {
            "settings": settings | {"answerer": "person"},
            "ground_truth": ground_truth_used(config, models.follows_plans),
            "data_kind": corpus.kind,
            "data_hash": corpus.data_hash,
            "atlas_hash": hash_value(corpus.atlas),
            "twin_version": TWIN_VERSION,
            "cut_version": CUT_VERSION,
            "instance_source": source,
            "left_out": {},
            "weights": weights,
        }
        self._circumstances = {
            "versions": {name: version(name) for name in ("elba_pl", "torch", "transformers")},
            "weights_origin": models.origin(list(weights)),
            "sample_games": config.sample_games,
            "data_folder": config.data and str(config.data.absolute()),
        }

    def save(self, talk: Conversation) -> Path:
        record, config = talk.record, self._config
        assert record is not None
        identity = self._identity | {"instances_hash": hash_value([talk.instance])}
        if not record.has_goal:
            identity[TYPED] = talk.instance.dialog_history[0][1]
        summary = elba_summary([record])
        if record.total_goal_conditions:
            summary |= teach_summary([record], config.max_traj_steps, config.max_api_fails)
        else:  # no rate is defined
            summary = {"questions": summary["questions"]}
        stats = {k: v for k, v in msgspec.structs.asdict(record).items() if k not in _LOGS}
        provenance = identity | self._circumstances
        run = RunFolder(self._new_folder())
        run.claim(identity)
        run.append(record)
        run.write_metrics(
            summary | {"provenance": provenance, "traj_stats": {record.instance_id: stats}}
        )
        return run.root

    def _new_folder(self) -> Path:
        """Two chats may share the root, so only making the folder tells that it was free."""
        for number in count(1):
            try:
                (folder := self.root / f"chat-{number:03}").mkdir()
            except FileExistsError:
                continue
            return folder
        raise AssertionError("there is always another number")
