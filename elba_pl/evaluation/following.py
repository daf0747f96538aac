"""Whether our agent follows goals, or the Planner's list of interactions."""

from elba_pl.agent.asking.config import GoalAskingConfig
from elba_pl.evaluation.config import EvalConfig
from elba_pl.storage.errors import ElbaError


def follows_goals(config: EvalConfig, sees_masks: bool, has_belief: bool) -> bool:
    """Return what `--follow` comes to. By default it is goals, wherever they can be followed.

    Args:
        config: The evaluation's settings.
        sees_masks: Whether the bundle's Actioner is ours, and not an E.T.
        has_belief: Whether the bundle has a belief over goals.
    """
    is_told = config.planner == "goal"
    if config.follow == "plans" and not is_told:
        _refuse_goal_settings(config, "--follow plans")
        return False
    hindrances: dict[str, object] = {
        "--follow plans": config.follow == "plans",
        "the weights of an E.T.": not sees_masks,
        "weights that lack a belief (`elba train belief` adds one)": not (has_belief or is_told),
        "a --planner that gives interactions": config.planner and not is_told,
        "--answerer commander, which gives interactions": config.answerer == "commander",
        "a --confusion of your own, which measures the Actioner": config.confusion,
        "--blind, which is a control of the Actioner": config.blind,
    }
    if config.asks:
        hindrances |= _of_the_old_asking(config)
    found = [name for name, is_there in hindrances.items() if is_there]
    if found and (is_told or config.follow == "goals"):
        flag = "--planner goal" if is_told else "--follow goals"
        raise ElbaError(f"{flag} does not go with {found[0]}. Leave one of the two out.")
    if found:
        _refuse_goal_settings(config, found[0])
    return not found


def _of_the_old_asking(config: EvalConfig) -> dict[str, object]:
    """Return whether each setting is in use that only the agent that follows plans can honour."""
    thresholds = (config.action_threshold, config.object_threshold, config.gradient_threshold)
    wants_goals = config.follow == "goals" or config.planner == "goal"
    return {
        # Either agent can use a Generator. Unless goals are asked for, it means the paper's way.
        "a --generator of your own": config.generator and not wants_goals,
        f"--qa {config.qa}": config.qa != "oracle" and not wants_goals,
        "--spacy-pipeline": config.spacy_pipeline,
        "a threshold on the Actioner's confusion": any(each is not None for each in thresholds),
        "--ask-first false": not config.ask_first,
        "--track false": not config.track,
        "--repeat": config.repeat,
        "--keep fell": config.keep == "fell",
        "--top-k above 1": config.top_k > 1,
        "--plan-doubt": config.plan_doubt != EvalConfig.plan_doubt,
    }


def _refuse_goal_settings(config: EvalConfig, reason: str) -> None:
    """Refuse the settings that only the agent that follows goals reads."""
    values = GoalAskingConfig.values_in(config)
    flags = [name for name, value in values.items() if value != getattr(GoalAskingConfig, name)]
    if config.choice not in ("evaluator", "random"):
        flags.append(f"choice {config.choice}")
    if flags and config.asks:
        flag = flags[0].replace("_", "-")
        raise ElbaError(f"--{flag} does not go with {reason}. Leave one of the two out.")
