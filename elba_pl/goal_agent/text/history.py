"""What was said and done before an episode, in words."""

from elba_pl.contracts.plans import held_after, past_of
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import preposition, words

_COMMANDS = {Action.TOGGLE_ON: "toggle on", Action.TOGGLE_OFF: "toggle off"}
_LEAVES = {Action.OPEN: "open", Action.TOGGLE_ON: "on", Action.PICKUP: "in the hand"}


def history_text(briefing: Briefing) -> str:
    """Return the dialogue with the Driver's interactions between, and what they left behind."""
    lines, held = [], None
    left: dict[str, str] = {}  # how each class was left when it was last handled
    for event in past_of(briefing):
        if isinstance(event, Utterance):
            lines.append(f"{event.speaker}: {event.text}")
            continue
        action, target = event
        verb, name = _COMMANDS.get(action, action.lower()), words(target)
        if action in (Action.PLACE, Action.POUR):
            where = f"{'into' if action == Action.POUR else preposition(target)} {name}"
            name = f"{words(held or 'it')} {where}"
            if action == Action.PLACE and held:
                left[held] = where
        elif action == Action.SLICE:
            left[f"some {target}"] = "sliced"  # which no later handling undoes
        else:
            left[target] = _LEAVES.get(action, "")
        lines.append(f"Driver did: {verb} {name}")
        held = held_after([event], held)
    if states := [f"{words(name)} {state}" for name, state in left.items() if state]:
        lines.append(f"That left: {', '.join(states)}.")
    return "\n".join(lines)
