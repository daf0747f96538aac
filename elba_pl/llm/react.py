"""`--agent react`: a language model that thinks, then gives one command or asks (ReAct)."""

import re

from elba_pl.goal_agent.text.agent import TextAgent
from elba_pl.goal_agent.text.commands import USAGE
from elba_pl.goal_agent.text.episode import TextEpisode

_RULES = f"""You are the Driver, a household robot. Finish what the Commander has asked for.
Reply in two lines:
Thought: one sentence
Action: one command
The commands are: {USAGE}, ask QUESTION.
X and Y are objects, such as mug or mug 1. A command walks and searches by itself.
Ask the Commander if you are unsure what is wanted. Say stop when all is done.
Example:
Thought: The book belongs on the sofa.
Action: place book on sofa"""
_MOST_UNPARSED = 3  # in a row


class ReActAgent(TextAgent):
    """Shows the model the dialogue, its own turns so far, and the room as it is now.

    Args:
        turns: Most replies of the model in an episode.
    """

    frame_size = None

    def __init__(self, turns: int = 40) -> None:
        self.turns = turns

    async def run(self, episode: TextEpisode) -> None:
        messages, unparsed = [{"role": "system", "content": _RULES}], 0
        news = f"The dialogue so far:\n{episode.dialogue}"
        for _ in range(self.turns):
            # Only the latest description is sent, as each holds all that is remembered.
            now = f"{news}\n{episode.look().description}\nYour Thought and Action?"
            reply = await episode.complete([*messages, {"role": "user", "content": now}])
            messages += [{"role": "user", "content": news}, {"role": "assistant", "content": reply}]
            episode.log(reply=reply)
            marked = re.search(r"^\W*action\W*:[ *]*(.*)", reply, re.IGNORECASE | re.MULTILINE)
            action = marked[1] if marked else reply
            if question := re.fullmatch(r"ask\b[: ]*(.+)", action.strip(), re.IGNORECASE):
                news, unparsed = f"Commander: {await episode.ask(question[1]) or '(no answer)'}", 0
                continue
            result = await episode.do(action)
            news = result.text
            unparsed = unparsed + 1 if result.reason == "not_understood" else 0
            if unparsed == _MOST_UNPARSED:
                return
