"""The episodes of an evaluation and their simulator, as a DataModule."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from itertools import chain, count, takewhile
from pathlib import Path
from typing import Any, Literal

from lightning import LightningDataModule

from elba_pl.assembly.models import BuiltAgent
from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus, InstanceSet
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.source import history_files, open_episodes, open_in_unity, shard
from elba_pl.rollout.supervised import IsolatingEngine, SupervisedEngine
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.settings.presets import amend
from elba_pl.settings.workspace import open_corpus
from elba_pl.sim.thor import build
from elba_pl.sim.thor.unity import UnityLauncher
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.images import require_frames
from elba_pl.teach.instance import Benchmark, Instance

EPISODE_SETTINGS = ("split", "limit", "data", "benchmark", "instances", "sample_games", "ids")


class EpisodeDataModule(LightningDataModule):
    """The episodes that an `ELBAInferenceModule` plays under `Trainer.test`.

    A batch is one tick: an action in every running episode. So their number is not known.

    Args:
        split: A folder under games/, or one of TEACh's divided splits.
        limit: Play this many instances, evenly spaced through the split.
        data: Dataset folder, which holds games/. Default: the synthetic sample.
        benchmark: edh, tfd or live.
        instances: official reads instance files, cut makes them from the games. Default: files
            if there are any.
        sample_games: Training games in the synthetic sample. Default: as the agent's preset says.
        ids: Play just these instances, whatever `limit` says.
    """

    corpus: Corpus  # this and the next two are there after `load`
    chosen: InstanceSet
    world: dict[str, Any]  # what tells this simulator from others
    engine: IsolatingEngine  # while a test runs

    def __init__(
        self,
        split: str = EvalConfig.split,
        limit: int | None = None,
        data: str | Path | None = None,
        *,
        benchmark: Benchmark = "edh",
        instances: Literal["cut", "official"] | None = None,
        sample_games: int | None = None,
        ids: Sequence[str] | None = None,
    ) -> None:
        super().__init__()
        values = split, limit, data, benchmark, instances, sample_games, ids
        given = {k: v for k, v in zip(EPISODE_SETTINGS, values, strict=True) if v is not None}
        checked = amend(EvalConfig(), given)
        self._settings: dict[str, Any] = {name: getattr(checked, name) for name in given}
        self._open_corpus: Corpus | None = None
        self._skipped: Collection[str] = ()
        self.resources = ExitStack()  # the simulators; closed however a test ends

    @classmethod
    def of(cls, config: EvalConfig, corpus: Corpus) -> "EpisodeDataModule":
        """Return the episodes that an evaluation's settings choose from a corpus that is open."""
        episodes = cls(**{name: getattr(config, name) for name in EPISODE_SETTINGS})
        episodes._open_corpus = corpus
        return episodes

    def load(self, agent_config: EvalConfig) -> EvalConfig:
        """Find the instances, and return the agent's settings together with these."""
        config = replace(agent_config, **self._settings)
        if not self._open_corpus:
            config.check_data(config.split)
        self.corpus = corpus = self._open_corpus or open_corpus(config)
        choice = config.split, config.benchmark, config.instances
        with phase("loading"):
            if ranks.world_size() > 1:  # or each rank would start workers to cut the same games
                ranks.share(lambda: corpus.instances(*choice).source)
            found = corpus.instances(*choice)
        self.chosen = replace(found, instances=_chosen(found.instances, config))
        self.world = self._checked_unity(config) if config.sim == "thor" else {}
        return config

    def _checked_unity(self, config: EvalConfig) -> dict[str, Any]:
        """Find what AI2-THOR lacks before the run starts."""
        folder, split = self.corpus.folder, config.split
        if folder.is_synthetic and not config.thor.executable:
            raise ElbaError(
                "AI2-THOR does not have the synthetic rooms. Give TEACh's games as --data."
            )
        build.package_version(config.thor)
        if has_images := folder.has_images(split):
            instances = self.chosen.instances
            require_frames(p for each in instances for p in history_files(folder, split, each))
        history = "official" if has_images else "replayed"
        return {"thor": build.provenance(config.thor), "history_frames": history}

    def skip(self, instance_ids: Collection[str]) -> None:
        """Leave out those that a stopped run has played."""
        self._skipped = instance_ids

    def remaining(self) -> list[Instance]:
        return [each for each in self.chosen.instances if each.instance_id not in self._skipped]

    def own_instances(self) -> list[Instance]:
        """Return this rank's share of those that remain. It may be empty."""
        return shard(self.remaining(), ranks.rank(), ranks.world_size())

    def open(self, config: EvalConfig, built: BuiltAgent, answerer: Answerer, out: Path) -> None:
        """Make the `engine` that plays this rank's episodes. TEACh's files go under `out`."""
        corpus, split, own = self.corpus, config.split, self.own_instances()
        rules = replace(
            built.rules(config), teach_files=out / "teach" if config.teach_files else None
        )
        slots = config.thor.simulators if config.sim == "thor" else config.batch_size
        slots = min(built.slots or slots, len(own) or 1)
        if config.sim == "thor":
            # It is sent the same calls as under TEACh, whether or not the agent looks.
            sees_frames = rules.sees_frames or not rules.perceive
            rules = replace(rules, sees_history=True, sees_frames=sees_frames)
            has_images = corpus.folder.has_images(split)
            opener = partial(open_in_unity, corpus.folder, split, rules, has_images)
            unity = self.resources.enter_context(UnityLauncher(config.thor, bool(rules.perceive)))
        elif rules.is_stored:
            with phase("starts"):
                game_ids = sorted({*chain(*ranks.gather([each.game_id for each in own]))})
                ranks.share(lambda: corpus.prepare(split, game_ids, rules.history_frame_size))

        def start(group: Iterable[Instance]) -> Engine:
            agent, on_queued = built.agent, built.on_queued
            if config.sim != "thor":
                episodes = open_episodes(corpus, split, group, rules)
                return Engine(agent, answerer, episodes, slots, on_queued)
            engine = SupervisedEngine(agent, answerer, group, opener, unity, slots, on_queued)
            return self.resources.enter_context(closing(engine))

        self.engine = IsolatingEngine(start, own)

    def test_dataloader(self) -> Iterator[int]:
        if not hasattr(self, "engine"):
            raise ElbaError(
                "Only an ELBAInferenceModule plays an EpisodeDataModule. Test a learned module on "
                "the DataModule that elba_pl.build returned with it."
            )
        return takewhile(lambda _: not self.engine.is_done, count())

    def teardown(self, stage: str) -> None:
        self.resources.close()

    def on_exception(self, exception: BaseException) -> None:
        self.resources.close()


def _chosen(instances: Sequence[Instance], config: EvalConfig) -> list[Instance]:
    if not config.ids:
        return spread(instances, config.limit)
    known = [each.instance_id for each in instances]
    if unknown := sorted(set(config.ids).difference(known)):
        nearest = ", ".join(get_close_matches(unknown[0], known, cutoff=0))
        raise ElbaError(
            f"--ids: {config.split} has no {config.benchmark} instance {', '.join(unknown[:5])}. "
            f"Check --split and --benchmark. The nearest ids are {nearest}."
        )
    return [each for each in instances if each.instance_id in config.ids]
