"""A conversation as a run folder of one episode."""

from itertools import count
from pathlib import Path

from elba_pl.apps.chat.live_episode import LiveEpisode
from elba_pl.assembly.models import Models
from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.evaluation.provenance import circumstances, identity_of
from elba_pl.report.run import MESSAGES, TYPED
from elba_pl.report.run_folder import RunFolder
from elba_pl.rollout.summary import elba_summary, teach_summary, traj_stats
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.workspace import runs_folder

_SPEAKERS = {"message": "Person", "answer": "Person", "question": "Agent", "reply": "Agent"}


class Archive:
    def __init__(self, config: EvalConfig, corpus: Corpus, models: Models, source: str) -> None:
        self.root = config.out or runs_folder(corpus, config) / "chat"
        self.root.mkdir(parents=True, exist_ok=True)  # now, and not after a conversation
        self._config, self._corpus, self._models, self._source = config, corpus, models, source

    def save(self, live: LiveEpisode) -> Path:
        record, config = live.record, self._config
        assert record is not None
        played = InstanceSet([live.instance], self._source, {})
        identity = identity_of(config, self._corpus, played, self._models, live.built)
        identity["settings"]["answerer"] = "person"
        if not record.has_goal:
            identity[TYPED] = live.instance.dialog_history[0][1]
        if live.listens:
            said = (line for line in live.log if line.kind in _SPEAKERS and line.text)
            identity[MESSAGES] = [(step, _SPEAKERS[kind], text) for step, kind, text in said]
        summary = elba_summary([record])
        if record.total_goal_conditions:
            summary |= teach_summary([record], config.max_traj_steps, config.max_api_fails)
        else:  # no rate is defined
            summary = {"questions": summary["questions"]}
        provenance = identity | circumstances(config, self._models)
        run = RunFolder(self._new_folder())
        run.claim(identity)
        run.append(record)
        run.write_metrics(summary | {"provenance": provenance, "traj_stats": traj_stats([record])})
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
