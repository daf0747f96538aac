"""The table of agents, and from some settings to the config of the agent that they choose.

Only the preset or the bundle chooses. Nothing here imports torch.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from elba_pl.goal_agent.config import GoalTrainConfig
from elba_pl.paper_agent.config import PaperTrainConfig
from elba_pl.settings.base import DataConfig, Preset
from elba_pl.settings.evaluation import EvalConfig, OtherConfig
from elba_pl.settings.presets import (
    amend,
    configure,
    dotted,
    merged,
    refuse_unread,
    unknown_setting,
)
from elba_pl.storage import plugins
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.migrations import preset_for_older_bundle
from elba_pl.storage.plugins import PluginSpec
from elba_pl.training.config import TrainConfig

Config = TypeVar("Config", bound=DataConfig)
Changes = Mapping[str, Any]


class Agent(NamedTuple):
    title: str
    presets: tuple[Preset, ...]
    training: type[TrainConfig]  # which leads to its other configs, its modules and its weights


# The first is the default, also of a bundle that holds the modules of both.
AGENTS = (
    Agent("the goal agent", ("cpu", "tiny-stream"), GoalTrainConfig),
    Agent("the paper's agent", ("cpu-et", "paper", "tiny"), PaperTrainConfig),
)
EVAL_CONFIGS: tuple[type[EvalConfig], ...] = (
    *(agent.training.evaluation for agent in AGENTS),
    OtherConfig,
)
_PARTS = sorted(
    {n for kind in EVAL_CONFIGS for n, traits in kind.traits().items() if "built_in" in traits}
)
TRAIN_CONFIGS = tuple(agent.training for agent in AGENTS)
MODULES = {name: agent for agent in AGENTS for name in agent.training.module_names}


def agent_of(preset: str) -> Agent:
    for agent in AGENTS:
        if preset in agent.presets:
            return agent
    known = ", ".join(name for agent in AGENTS for name in agent.presets)
    raise ElbaError(f"There is no preset {preset!r}. Choose {known}.")


def agents_in(bundle: Path) -> list[Agent]:
    """Return the agents of which a bundle holds a module, trained or not."""
    held = {agent for name, agent in MODULES.items() if (bundle / name / "config.json").exists()}
    return [agent for agent in AGENTS if agent in held]


def eval_config(given: Changes, inherited: Changes | None = None) -> Any:
    """Return the config of an evaluation, with whatever it does not read at the preset's values.

    Args:
        given: Settings that the user gave for this run. One that it would not read is refused.
        inherited: Settings that it shares with other runs. Those that it does not read are dropped.
    """
    both = merged(inherited or {}, given)
    preset = _preset(given.get("preset"), both.get("weights"), both.get("preset"))
    is_ours = both.get("agent", "elba") == "elba"
    kind: type[EvalConfig] = agent_of(preset).training.evaluation if is_ours else OtherConfig
    implied: dict[str, Any] = {} if both.get("price") is None else {"budget": None}
    if not is_ours and "answerer" not in both and _plays_in_words(both["agent"]):
        implied["answerer"] = "goal"  # as in Text-v0
    return _settled(kind, preset, given, {**implied, **(inherited or {})}, EVAL_CONFIGS)


def _plays_in_words(agent: Any) -> bool:
    from elba_pl.goal_agent.text.episode import is_text_agent  # too slow an import for `--help`

    is_class = agent not in ("react", *OtherConfig.traits()["agent"]["built_in"])
    return is_text_agent(agent) if is_class else agent == "react"


def train_config(given: Changes, inherited: Changes | None = None, module: str = "all") -> Any:
    """Return the config of a training. Without a preset, the module or `out` chooses the agent."""
    both = merged(inherited or {}, given)
    if module == "all":
        preset = both.get("preset") or _preset(None, both.get("out"), None)
    elif module in MODULES:
        owner = MODULES[module]
        preset = both.get("preset") or owner.training.shipped
        if agent_of(preset) != owner:
            raise ElbaError(
                f"The {module} is a module of {owner.title}, and --preset {preset} is "
                f"{agent_of(preset).title}, which learns only these: "
                f"{', '.join(agent_of(preset).training.module_names)}. Use --preset "
                f"{owner.training.shipped}."
            )
    else:
        raise ElbaError(f"There is no module {module!r}. Choose {', '.join(MODULES)}.")
    return _settled(agent_of(preset).training, preset, given, inherited or {}, TRAIN_CONFIGS)


def _preset(given: Any, weights: Any, usual: Any) -> Any:
    """Return the preset that was given, or else the usual one if it fits the bundle."""
    preset = given or usual or DataConfig.preset
    bundle = Path(weights).expanduser() if isinstance(weights, str | Path) else None
    if not (bundle and (held := agents_in(bundle))):
        return preset  # a bundle that is missing or damaged is reported on loading
    preset = preset_for_older_bundle(bundle, preset, is_given=bool(given or usual))
    if agent_of(preset) in held:
        return preset
    if given:
        raise ElbaError(
            f"{bundle}: it holds {held[0].title}, and --preset {given} is "
            f"{agent_of(given).title}. Leave --preset out."
        )
    return held[0].training.shipped


def _settled(
    kind: type[Config], preset: Preset, given: Changes, inherited: Changes, rivals: Any
) -> Config:
    own = kind.traits()
    for name in (*given, *inherited):
        readers = [rival for rival in rivals if name in rival.traits()]
        if not readers:
            raise unknown_setting(name, {each for rival in rivals for each in rival.traits()})
        if name in given and name not in own:
            raise _foreign(name, readers, kind)
    usual = configure(kind, preset)
    shared = {name: value for name, value in inherited.items() if name in own}
    config = amend(usual, {**merged(shared, given), "preset": preset})
    refuse_unread(config, dotted(given))
    return amend(config, {name: getattr(usual, name) for name in config.unread() if name in own})


def _foreign(name: str, readers: list[type[DataConfig]], kind: type[DataConfig]) -> ElbaError:
    flag = f"--{name.replace('_', '-')}"
    owners: dict[type, Agent] = {
        cls: agent for agent in AGENTS for cls in (agent.training, agent.training.evaluation)
    }
    if all(agent.training.evaluation in readers for agent in AGENTS):
        return ElbaError(f"{flag} is a setting of --agent elba alone. Leave one of them out.")
    owner, chosen = owners[readers[0]], owners.get(kind)
    other = f"this is {chosen.title}" if chosen else "--agent names another"
    return ElbaError(
        f"{flag} is a setting of {owner.title}, and {other}. Use --preset "
        f"{owner.training.shipped}{'' if chosen else ' without --agent'}, or leave {flag} out."
    )


@contextmanager
def named_parts(settings: Mapping[str, Any]) -> Iterator[dict[str, PluginSpec | None]]:
    """Yield the parts among these settings as class paths, which hold until the block ends."""
    with ExitStack() as stack:
        yield {name: _named(name, settings[name], stack) for name in _PARTS if name in settings}


def _named(setting: str, part: Any, stack: ExitStack) -> PluginSpec | None:
    """A part as the settings hold it: by a class path."""
    if part is None or isinstance(part, str):
        return part
    if not isinstance(part, Mapping):
        return stack.enter_context(plugins.given(part))
    try:
        msgspec.to_builtins(part.get("init_args"))
    except TypeError as error:  # the settings would turn it into text
        raise ElbaError(
            f"{setting}: init_args must be plain values ({error}). Pass the object itself."
        ) from error
    return {**part, "class_path": _named(setting, part.get("class_path"), stack)}
