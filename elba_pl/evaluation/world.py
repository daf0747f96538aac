"""From an evaluation's settings to the world that it runs in: simulator, pointer and engine."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from elba_pl.contracts.scene import Answerer
from elba_pl.corpus.corpus import Corpus
from elba_pl.evaluation.agents import BuiltAgent, is_teach_model
from elba_pl.evaluation.config import EvalConfig
from elba_pl.learning import ranks
from elba_pl.learning.torch_files import REFETCH
from elba_pl.oracle.perception import true_percept
from elba_pl.perception.detector import import_torchvision, load_detector
from elba_pl.perception.noise import noisy_percept
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.isolation import IsolatingEngine
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import history_files, open_episodes, open_in_unity
from elba_pl.rollout.supervised import SupervisedEngine
from elba_pl.sim.thor import build
from elba_pl.sim.thor.unity import UnityLauncher
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_files
from elba_pl.storage.stopwatch import phase
from elba_pl.teach.images import require_frames
from elba_pl.teach.instance import Instance


def check_world(
    config: EvalConfig, corpus: Corpus, instances: Sequence[Instance], needs_masks: bool = False
) -> dict[str, Any]:
    """Find what is lacking before the run starts, and return what tells this world from others."""
    identity: dict[str, Any] = {}
    if detector := _detector_file(config):
        if needs_masks:
            raise ElbaError(
                "The stream Actioner sees the simulator's masks, which the detector cannot "
                "supply. Pass --pointer masks, or the weights of an E.T."
            )
        if not detector.is_file():
            raise ElbaError(f"{detector}: no detector. {REFETCH} Or pass --pointer masks.")
        import_torchvision()
        identity["detector_hash"] = hash_files([detector])
    if config.sim == "twin":
        return identity
    if corpus.folder.is_synthetic and not config.thor.executable:
        raise ElbaError("AI2-THOR does not have the synthetic rooms. Give TEACh's games as --data.")
    build.package_version(config.thor)
    if has_images := corpus.folder.has_images(config.split):
        require_frames(
            p for each in instances for p in history_files(corpus.folder, config.split, each)
        )
    history = "official" if has_images else "replayed"
    return identity | {"thor": build.provenance(config.thor), "history_frames": history}


def check_perception(config: EvalConfig, assembly: BuiltAgent) -> None:
    """Refuse settings that this agent's perception would not follow."""
    if assembly.sees_percept and _detector_file(config):
        raise ElbaError(
            "This agent perceives instance masks, depth and states, which the detector cannot "
            "supply. Pass --pointer masks, or the weights of an E.T."
        )
    if config.perception == "noisy" and _looks(config) and not assembly.sees_percept:
        raise ElbaError(
            "--perception noisy spoils instance masks, depth and states, and this agent is shown "
            "none of them. Leave the flag out."
        )


@contextmanager
def open_engine(
    config: EvalConfig,
    corpus: Corpus,
    instances: Sequence[Instance],
    assembly: BuiltAgent,
    answerer: Answerer,
    out: Path,
) -> Iterator[IsolatingEngine]:
    detector = _detector_file(config)
    rules = Rules(
        assembly.frame_size,
        config.max_traj_steps,
        config.max_api_fails,
        load_detector(detector, ranks.own_device()).point if detector else None,
        config.seed,
        out / "teach" if config.teach_files else None,
        assembly.sees_masks,
        is_stored=config.cache != "none",
        # Unity is sent the same calls as under TEACh, whether or not the agent looks.
        sees_history=config.sim == "thor" or (_looks(config) and assembly.sees_history),
        budget=config.budget,
        sees_frames=config.sim == "thor" or _looks(config),
    )
    rules = with_perception(rules, config, assembly)
    slots = config.batch_size if config.sim == "twin" else config.thor.simulators
    slots = 1 if is_teach_model(config) else min(slots, len(instances) or 1)
    agent, on_queued, folder = assembly.agent, assembly.on_queued, corpus.folder
    if config.sim == "twin":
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
    with UnityLauncher(config.thor, assembly.sees_percept) as launcher, ExitStack() as engines:

        def start(group: Iterable[Instance]) -> Engine:
            engine = SupervisedEngine(agent, answerer, group, opener, launcher, slots, on_queued)
            return engines.enter_context(closing(engine))

        yield IsolatingEngine(start, instances)


def with_perception(rules: Rules, config: EvalConfig, assembly: BuiltAgent) -> Rules:
    """Return the rules under which an agent gets the percept, if it asks for one."""
    if not assembly.sees_percept:
        return rules
    noise = partial(noisy_percept, config, config.seed) if config.perception == "noisy" else None
    return replace(rules, perceive=true_percept, noise=noise, sees_frames=assembly.sees_frames)


def _looks(config: EvalConfig) -> bool:
    return config.agent == "elba" or "agent" in config.plugins


def _detector_file(config: EvalConfig) -> Path | None:
    return None if is_teach_model(config) else config.detector_file
