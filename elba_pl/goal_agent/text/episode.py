"""The base class of an agent that plays in words, and an episode as it sees it."""

import asyncio
import inspect
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, Literal, NamedTuple

import msgspec

from elba_pl.contracts.agent import Fault
from elba_pl.contracts.records import LogEntry
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.text.driver import CommandResult, TextDriver
from elba_pl.goal_agent.text.look import Look, history_text
from elba_pl.storage.errors import writable
from elba_pl.storage.plugins import PluginSpec, plugin_class

MAX_IDLE_CALLS = 500  # to the episode with no step between; no other limit would end them

Messages = Sequence[Mapping[str, Any]]  # in the form of OpenAI's chat API


class Request(NamedTuple):
    """A command or a question that a coroutine is waiting on."""

    kind: Literal["do", "ask"]
    text: str
    reply: Future[Any]


class Channel:
    """What a coroutine and the rollout share. They run in different threads.

    Args:
        driver: Runs the episode's commands. Hold `lock` while using it.
        wake: Tells the rollout that there is a request, or that the coroutine has ended.

    Attributes:
        requests: Those not yet replied to, oldest first.
        fault: Why the coroutine broke down, if it did.
        is_over: Whether the coroutine or the episode has ended.
        idle_calls: The coroutine's calls since the last step.
    """

    def __init__(self, driver: TextDriver, wake: Callable[[], None]) -> None:
        self.driver, self.wake = driver, wake
        self.lock = threading.Lock()
        self.requests: deque[Request] = deque()
        self.log: list[LogEntry] = []
        self.fault: Fault | None = None
        self.is_over = False
        self.idle_calls = 0

    def finish(self, fault: Fault | None = None) -> None:
        """End the coroutine's part. Only the first ending counts."""
        if not self.is_over:
            self.fault, self.is_over = fault, True
            self.wake()

    def note(self, **fields: object) -> None:
        """Add an entry to the log. What JSON cannot hold is kept as its `repr`."""
        values = {writable(name): _plain(value) for name, value in fields.items()}
        self.log.append(LogEntry(self.driver.memory.steps, values))


class TextEpisode:
    """One episode, for `TextAgent.run`.

    Args:
        briefing: The episode's past.
        channel: To the rollout.
        complete: Asks the language model, on this episode's account.
        budget: Most questions that are answered; None if there is no limit.
        price: Of one unit of an answer's cost; None if answers are free.

    Attributes:
        id: The instance's.
        dialogue: What was said before the episode, a line for each message: `Commander: ...`.
        history: The same, with what the Driver did between the messages, and what that left.
        budget: As given. With 0, nobody hears a question.
        price: As given.
    """

    def __init__(
        self,
        briefing: Briefing,
        channel: Channel,
        complete: Callable[[Messages], Future[str]],
        budget: int | None,
        price: float | None,
    ) -> None:
        self.id, self.history, self.budget = briefing.episode_id, history_text(briefing), budget
        self.dialogue = "\n".join(f"{each.speaker}: {each.text}" for each in briefing.dialogue)
        self.price, self._channel, self._complete = price, channel, complete

    def look(self) -> Look:
        """Return what is in view, remembered and held, the admissible commands, and the frame."""
        self._count_call()
        with self._channel.lock:
            return self._channel.driver.look()

    async def do(self, *command: str) -> CommandResult:
        """Run a command as a skill: `do("pickup", "mug")`, or `do("put mug 1 in the sink")`.

        Returns:
            How it went. It is false if the command failed, and then has a `reason`.
        """
        if len(command) == 3:  # a verb, an item and a place
            command = (*command[:2], "in", command[2])
        result: CommandResult = await self._request("do", " ".join(command))
        return result

    async def ask(self, question: str) -> str | None:
        """Return the reply to a question in any words; None if there is none, or no budget left."""
        answer: str | None = await self._request("ask", question)
        return answer

    async def complete(self, prompt: str | Messages) -> str:
        """Return the reply of the language model that `--llm-url` and `--llm-model` name."""
        self._count_call()
        is_text = isinstance(prompt, str)
        messages: Any = [{"role": "user", "content": prompt}] if is_text else prompt
        return await asyncio.wrap_future(self._complete(messages))

    def log(self, **fields: object) -> None:
        """Keep these values in the episode's record, with the present step."""
        self._count_call()
        self._channel.note(**fields)

    async def _request(self, kind: Literal["do", "ask"], text: str) -> Any:
        self._count_call()
        if not isinstance(text, str):
            raise TypeError(f"{kind} takes a string, not a {type(text).__name__}")
        request = Request(kind, writable(text), Future())
        request.reply.set_running_or_notify_cancel()  # a skill is never left half done
        self._channel.requests.append(request)
        self._channel.wake()
        return await asyncio.wrap_future(request.reply)

    def _count_call(self) -> None:
        channel = self._channel
        channel.idle_calls += 1
        if channel.idle_calls > MAX_IDLE_CALLS:
            channel.finish(Fault(f"It made {MAX_IDLE_CALLS} calls in a row that took no step."))
        if channel.is_over:
            raise asyncio.CancelledError


def _plain(value: object) -> Any:
    try:
        return msgspec.json.decode(msgspec.json.encode(value, enc_hook=repr))
    except (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError):
        return writable(repr(value))


class TextAgent(ABC):
    """An agent that is one coroutine an episode. See docs/extending.md.

    One object plays all the episodes, at once and on one event loop. So keep an episode's state
    in local variables, and await what is slow.

    Attributes:
        frame_size: The side of `look().frame`, in pixels. None renders no frames, which is faster.
        idle_seconds: An episode ends with an error if `run` takes this long to do or ask anything.
        turn_limit: After this many commands and questions, an episode ends as `max_turns`.
    """

    frame_size: int | None = 64
    idle_seconds: float = 1800.0
    turn_limit: int | None = None

    @abstractmethod
    async def run(self, episode: TextEpisode) -> None:
        """Play one episode. Returning is TEACh's Stop. It is cancelled if a limit is reached."""


def is_text_agent(spec: PluginSpec) -> bool:
    """Return whether `--agent` names a `TextAgent`, as a class or as an object."""
    named = plugin_class("--agent", spec)
    return issubclass(named if inspect.isclass(named) else type(named), TextAgent)
