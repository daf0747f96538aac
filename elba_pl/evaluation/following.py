"""Whether our agent follows goals, or the Planner's list of interactions."""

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
        return False
    hindrances = {
        "--follow plans": config.follow == "plans",
        "the weights of an E.T.": not sees_masks,
        "weights that lack a belief (`elba train belief` adds one)": not (has_belief or is_told),
        "a --planner that gives interactions": config.planner and not is_told,
        "--answerer commander, which gives interactions": config.answerer == "commander",
        "a --confusion of your own, which measures the Actioner": config.confusion,
        "--blind, which is a control of the Actioner": config.blind,
        "asking": config.asks,
    }
    found = [name for name, is_there in hindrances.items() if is_there]
    if found and (is_told or config.follow == "goals"):
        flag = "--planner goal" if is_told else "--follow goals"
        raise ElbaError(f"{flag} does not go with {found[0]}. Leave one of the two out.")
    return not found
