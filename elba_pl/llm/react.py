"""`--agent react`: a language model that thinks, then gives one command or asks (ReAct)."""

import re

from elba_pl.contracts.questions import CONDITION_COST
from elba_pl.goal_agent.text.commands import USAGE, question_in
from elba_pl.goal_agent.text.episode import TextAgent, TextEpisode

_RULES = f"""You are the Driver, a household robot. Finish what the Commander has asked for.
Reply in two lines:
Thought: one sentence
Action: one command
The commands are: {USAGE}.
X and Y are objects, such as mug or mug 1. A command walks and searches by itself.
Say stop when all is done.
Example:
Thought: The book belongs on the sofa.
Action: place book on sofa"""
_ASKING = "If you are unsure what is wanted, ask the Commander with the command: ask QUESTION."
_PRICED = (
    " Finishing earns 100 points. A short answer, such as yes, no, a number, a place or one of"
    " three options, costs {:g}. Each thing that you are told to do costs {:g}."
)
_ACTION = r"action(?: ?\d+)?[ *]*:[\s*]*(?:```\w*\n)?(.*)"
_MOST_UNPARSED = 3  # in a row


class ReActAgent(TextAgent):
    """Shows the model the history, its own turns so far, and the room as it is now.

    Args:
        turns: Most replies of the model in an episode.
    """

    frame_size = None

    def __init__(self, turns: int = 40) -> None:
        self.turn_limit = turns

    async def run(self, episode: TextEpisode) -> None:
        rules = _RULES if episode.budget == 0 else f"{_RULES}\n{_ASKING}"
        rules += f" At most {episode.budget} are answered." if episode.budget else ""
        if episode.price and episode.budget != 0:
            rules += _PRICED.format(100 * episode.price, 100 * episode.price * CONDITION_COST)
        messages, unparsed = [{"role": "system", "content": rules}], 0
        news = f"The dialogue so far:\n{episode.history}"
        while unparsed < _MOST_UNPARSED:
            # Only the latest description is sent, as each holds all that is remembered.
            now = f"{news}\n{episode.look().description}\nYour Thought and Action?"
            reply = await episode.complete([*messages, {"role": "user", "content": now}])
            messages += [{"role": "user", "content": news}, {"role": "assistant", "content": reply}]
            episode.log(reply=reply)
            action = action_in(reply)
            if question := question_in(action):
                answer, unparsed = await episode.ask(question), 0
                news = f"Commander: {answer}" if answer else "No answer came. Decide for yourself."
            else:
                result = await episode.do(action)
                news = result.text
                unparsed = unparsed + 1 if result.reason == "not_understood" else 0


def action_in(reply: str) -> str:
    """Return what follows `Action:`, which is best at a line's start; else the whole reply."""
    marks = (re.search(start + _ACTION, reply, re.I | re.M) for start in (r"^[^\w\n]*", r"\b"))
    action = next((mark[1] for mark in marks if mark), reply)
    return re.split(r"\bObservation ?\d*:", action)[0].strip(" \t\r\n*`\"'")
