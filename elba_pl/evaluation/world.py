"""From an evaluation's settings to the world that it runs in: simulator and engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from elba_pl.assembly.built import BuiltAgent
from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.isolation import IsolatingEngine
from elba_pl.rollout.source import history_files, open_episodes, open_in_unity
from elba_pl.rollout.supervised import SupervisedEngine
from elba_pl.settings.evaluation import EvalConfig
from elba_pl.sim.thor import build
from elba_pl.sim.thor.unity import UnityLauncher
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.images import require_frames
from elba_pl.teach.instance import Instance


def check_world(
    config: EvalConfig, corpus: Corpus, instances: Sequence[Instance]
) -> dict[str, Any]:
    """Find what is lacking before the run starts, and return what tells this world from others."""
    if config.sim != "thor":
        return {}
    if corpus.folder.is_synthetic and not config.thor.executable:
        raise ElbaError("AI2-THOR does not have the synthetic rooms. Give TEACh's games as --data.")
    build.package_version(config.thor)
    if has_images := corpus.folder.has_images(config.split):
        require_frames(
            p for each in instances for p in history_files(corpus.folder, config.split, each)
        )
    history = "official" if has_images else "replayed"
    return {"thor": build.provenance(config.thor), "history_frames": history}


@contextmanager
def open_engine(
    config: EvalConfig,
    corpus: Corpus,
    instances: Sequence[Instance],
    assembly: BuiltAgent,
    answerer: Answerer,
    out: Path,
) -> Iterator[IsolatingEngine]:
    rules = replace(
        assembly.rules(config), teach_files=out / "teach" if config.teach_files else None
    )
    if (
        config.sim == "thor"
    ):  # it is sent the same calls as under TEACh, whether or not the agent looks
        rules = replace(
            rules, sees_history=True, sees_frames=rules.sees_frames or not rules.perceive
        )
    slots = config.batch_size if config.sim != "thor" else config.thor.simulators
    slots = min(assembly.slots or slots, len(instances) or 1)
    agent, on_queued, folder = assembly.agent, assembly.on_queued, corpus.folder
    if config.sim != "thor":
        if rules.is_stored:
            with phase("starts"):
                game_ids = sorted({*chain(*ranks.gather([each.game_id for each in instances]))})
                ranks.share(
                    lambda: corpus.prepare(config.split, game_ids, rules.history_frame_size)
                )
        opened = partial(open_episodes, corpus, config.split, rules=rules)
        yield IsolatingEngine(
            lambda group: Engine(agent, answerer, opened(group), slots, on_queued), instances
        )
        return
    opener = partial(open_in_unity, folder, config.split, rules, folder.has_images(config.split))
    with UnityLauncher(config.thor, bool(rules.perceive)) as launcher, ExitStack() as engines:

        def start(group: Iterable[Instance]) -> Engine:
            engine = SupervisedEngine(agent, answerer, group, opener, launcher, slots, on_queued)
            return engines.enter_context(closing(engine))

        yield IsolatingEngine(start, instances)
