"""`--answerer llm`: a language model as the Commander. It sees what the goal Commander sees."""

from collections import Counter

from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Scene
from elba_pl.language.checklist import task_title
from elba_pl.llm.client import LLMClient
from elba_pl.oracle.answerers.goal.queries import Need, Reply
from elba_pl.oracle.answerers.goal.scene import CommanderScene
from elba_pl.oracle.answerers.goal.wording import reply_text
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.lexicon import base_type, preposition, words
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.tasks import task_name

_RULES = """You are the Commander. A household robot is working on a goal that only you know.
Answer its question truthfully, in one short sentence, from the facts that you are given."""


class LLMCommander:
    """Answers from the goal, what is open of it, the room and the dialogue."""

    sees_goal = True
    is_remote = True

    def __init__(self, client: LLMClient) -> None:
        self._client = client

    def answer(self, question: Question, scene: Scene) -> Answer:
        """Return the model's reply. Its thoughts, which may hold the whole goal, are left out."""
        assert isinstance(scene, CommanderScene)
        messages = [
            {"role": "system", "content": _RULES},
            {"role": "user", "content": f"{_facts(scene)}\nThe robot asks: {question.text}"},
        ]
        reply = self._client.submit(messages, scene.episode_id, whole=True).result()
        return Answer(reply.strip(), "commander")


def _facts(scene: CommanderScene) -> str:
    task = scene.goal.task
    goal = (
        task_title(task_name(task.task_id), task.params) if task else _said(scene.goal.conditions)
    )
    places = Counter(
        f"{words(each['objectType'])} {_place(each)}"
        for each in scene.objects
        if each["pickupable"]
    )
    room = "; ".join(f"{n} {text}" if n > 1 else text for text, n in sorted(places.items()))
    return "\n".join(
        [
            "The dialogue so far:",
            *scene.dialogue,
            f"The room: {room}.",
            f"The goal: {goal}",
            f"Still to do: {_said(scene.unmet) or 'Nothing, all is done.'}",
        ]
    )


def _place(obj: SceneObject) -> str:
    parents = obj.get("parentReceptacles")
    if obj["isPickedUp"]:
        return "in the robot's hand"
    if not parents:
        return "in the room"
    holder = base_type(parents[0])
    return f"{preposition(holder)} the {words(holder)}"


def _said(needs: tuple[Need, ...]) -> str:
    """Return the needs in the goal Commander's words."""
    replies = (Reply("needs", needs=(need,)) for need in needs)
    return " ".join(reply_text(None, reply, keyed_random(0, "facts")) for reply in replies)
