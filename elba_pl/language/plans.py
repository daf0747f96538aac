"""The wording of plans, in both directions: as the paper's sub-goals, and as instructions."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from elba_pl.contracts.plans import Interaction, held_after
from elba_pl.contracts.questioner import Plan, TypedPlan
from elba_pl.language.tokens import plain_tokens, split_words
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import CLASS_INDEX, preposition, words
from elba_pl.teach.subgoals import NAVIGATE, SEPARATOR, SubGoal

ALL_DONE = "That is all."

_VERBS = {
    Action.PICKUP: "pick up|pickup|grab|take|fetch",
    Action.PLACE: "put|place|set",
    Action.OPEN: "open",
    Action.CLOSE: "close|shut",
    Action.TOGGLE_ON: "turn on|toggle on|switch on",
    Action.TOGGLE_OFF: "turn off|toggle off|switch off",
    Action.SLICE: "slice|cut",
    Action.POUR: "pour|empty",
}
_CLAUSE_END = re.compile(r"[;.,!?]|\bthen\b|\band\b")


@lru_cache(maxsize=65536)
def mentions(text: str) -> tuple[str, ...]:
    """Return the object classes that a text names, in order, by their own or an everyday name."""
    usual = (token.meanings[0] for token in plain_tokens(split_words(text)) if token.name)
    return tuple(name for name in usual if name in CLASS_INDEX)


def subgoal_texts(interactions: Iterable[Interaction], held: str | None) -> tuple[str, ...]:
    """Word a plan as the paper does: `find mug`, `pickup mug`.

    Args:
        interactions: The plan.
        held: The class that is in the hand at its start.
    """
    texts: list[str] = []
    last = None
    for interaction in interactions:
        verbs = (
            (interaction.action,) if interaction.target == last else (NAVIGATE, interaction.action)
        )
        texts += [SubGoal(verb, interaction.target, held or "object").text for verb in verbs]
        held, last = held_after([interaction], held), interaction.target
    return tuple(texts)


def subgoal_text(plan: Sequence[Interaction], held: str | None, index: int = 0) -> str:
    """Word one sub-goal of a plan that starts with `held` in the hand. Past its end: `stop`."""
    if index >= len(plan):
        return "stop"
    return SubGoal(*plan[index], held_after(plan[:index], held) or "object").text


def typed_plan(interactions: Sequence[Interaction], held: str | None) -> TypedPlan:
    """Return a plan with its words. `held` is the class that is in the hand at its start."""
    return TypedPlan(tuple(interactions), subgoal_texts(interactions, held))


def instruction(interactions: Iterable[Interaction]) -> str:
    """Word a plan as a Commander would: `Pick up the mug, then put it in the sink.`"""

    def clause(interaction: Interaction) -> str:
        verb = _VERBS[interaction.action].partition("|")[0]
        link = {Action.PLACE: f" it {preposition(interaction.target)}", Action.POUR: " it into"}
        return f"{verb}{link.get(interaction.action, '')} the {words(interaction.target)}"

    return f"{', then '.join(map(clause, interactions)).capitalize()}."


def read_plan(plan: Plan) -> TypedPlan:
    """Return a plan in words with its interactions. `find mug` stays in the words alone."""
    return TypedPlan(tuple(read_interactions(SEPARATOR.join(plan))), tuple(plan))


def read_interactions(text: str) -> list[Interaction]:
    """Return the interactions that sub-goals or an instruction spell out, and skip the rest."""
    interactions = []
    for clause in _CLAUSE_END.split(text.lower()):
        matches = {action: re.search(rf"\b({verbs})\b", clause) for action, verbs in _VERBS.items()}
        starts = {action: match.start() for action, match in matches.items() if match}
        named = mentions(clause)
        if starts and named:
            action = min(starts, key=starts.__getitem__)
            interactions.append(
                Interaction(action, named[-1 if action in (Action.PLACE, Action.POUR) else 0])
            )
    return interactions
