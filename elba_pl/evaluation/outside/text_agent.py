"""A user's `TextAgent`, adapted to `RolloutAgent`. Its coroutines run in a thread of their own."""

import asyncio
import inspect
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from msgspec import Meta

from elba_pl.agent.part import Part
from elba_pl.contracts.agent import (
    Consultation,
    Crash,
    Decision,
    Fault,
    Inquiry,
    Move,
    RolloutAgent,
    Wait,
)
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.records import EpisodeRecord, LogEntry
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.text.driver import TextDriver
from elba_pl.goal_agent.text.episode import Channel, Messages, TextAgent, TextEpisode
from elba_pl.language.questions import WHAT_NEXT
from elba_pl.llm.client import client_for
from elba_pl.oracle.answerers.goal.parsing import parse_question
from elba_pl.oracle.answerers.goal.queries import Describe, WhatNext
from elba_pl.settings.evaluation import OtherConfig
from elba_pl.storage.errors import ElbaError, PartError, described
from elba_pl.teach.actions import Action

_IDLE_TICK = 0.2  # seconds that a tick waits if no episode is ready
_LONGEST_BLOCK = 30.0  # seconds for which the loop may be busy, once an episode has timed out


@dataclass
class _Slot:
    briefing: Briefing
    channel: Channel
    said: list[str]  # the dialogue so far, which tells what "it" means
    task: Future[None] | None = None  # from the first view on
    needs_view: bool = True
    turns: int = 0
    is_doing: bool = False  # whether the first request is a command that has begun
    idle_since: float = field(default_factory=time.monotonic)


class OutsideTextAgent(RolloutAgent):
    """Runs a coroutine for each slot. A slot whose coroutine is busy waits, and the others go on.

    Args:
        config: Names the agent, its language model, and how long it searches.

    Attributes:
        frame_size: The side of the agent's frames; None if it wants none.
    """

    def __init__(self, config: OtherConfig) -> None:
        self._config = config
        self._part = part = Part("--agent", config.agent, TextAgent)
        if not inspect.iscoroutinefunction(part.attribute("run")):
            raise part.refusal("run", "a plain function", "a coroutine: write `async def run`")
        count, seconds = Annotated[int, Meta(ge=1)] | None, Annotated[float, Meta(gt=0)]
        self.frame_size: int | None = part.checked(
            "frame_size", part.attribute("frame_size"), count, "a whole number of pixels, or None"
        )
        self._idle_seconds: float = part.checked(
            "idle_seconds", part.attribute("idle_seconds"), seconds, "a finite number above 0"
        )
        self._turn_limit: int | None = part.checked(
            "turn_limit", part.attribute("turn_limit"), count, "a whole number above 0, or None"
        )
        self._budget = 0 if config.ask == "never" else config.budget
        self._ended: dict[str, tuple[list[LogEntry], int]] = {}  # by id: the log, and the turns
        self._slots: dict[int, _Slot] = {}
        self._woken = threading.Event()
        self._calls_a_model = False
        # Not this thread's loop: one may be running here already, as in Jupyter.
        self._loop = loop = asyncio.new_event_loop()
        threading.Thread(target=_serve, args=[loop], name="text agents", daemon=True).start()
        weakref.finalize(self, loop.call_soon_threadsafe, loop.stop)

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        for slot, briefing in briefings.items():
            driver = TextDriver(briefing, self._config.search_steps)
            said = [f"{each.speaker}: {each.text}" for each in briefing.dialogue]
            self._slots[slot] = _Slot(briefing, Channel(driver, self._woken.set), said)

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        for slot, observation in observations.items():
            self._show(self._slots[slot], observation)
        self._woken.clear()
        decisions = {slot: self._decide(self._slots[slot]) for slot in observations}
        if self._calls_a_model:  # raised in the agent's own code, this would break only an episode
            self._config.require_llm("This agent")
        if all(isinstance(each, Wait) for each in decisions.values()):
            self._woken.wait(_IDLE_TICK)
        return decisions

    def resume(self, answers: Mapping[int, Sequence[Answer | None]]) -> Mapping[int, Decision]:
        for slot, (answer,) in answers.items():
            state = self._slots[slot]
            state.said.append(f"Driver: {state.channel.requests[0].text}")
            state.said += [f"Commander: {answer.text}"] if answer else []
            self._reply(state, answer and answer.text)
        return dict.fromkeys(answers, Wait())

    def end(self, slot: int) -> list[Consultation]:
        if state := self._slots.pop(slot, None):
            channel = state.channel
            channel.is_over = True
            if state.is_doing:
                channel.note(command=channel.requests[0].text, result="The episode ended.")
            if state.task:
                state.task.cancel()
            self._ended[state.briefing.episode_id] = list(channel.log), state.turns
        return []

    def annotate(self, record: EpisodeRecord) -> None:
        """Give an ended episode's record its log, and say if it ran out of turns."""
        record.log, turns = self._ended.pop(record.instance_id, ([], 0))
        if turns == self._turn_limit:
            record.mark_out_of_turns()

    def _show(self, state: _Slot, observation: Observation) -> None:
        if state.needs_view:  # else it is the view that the slot was waiting in
            with state.channel.lock:
                state.channel.driver.observe(observation)
            state.needs_view = False
        if state.task is None:
            state.idle_since = time.monotonic()
            state.task = asyncio.run_coroutine_threadsafe(self._play(state), self._loop)

    async def _play(self, state: _Slot) -> None:
        complete = partial(self._complete, state.briefing.episode_id)
        try:
            with self._part.blamed("run"):
                terms = self._budget, self._config.price
                episode = TextEpisode(state.briefing, state.channel, complete, *terms)
                await self._part.attribute("run")(episode)
        except PartError as error:
            state.channel.finish(Crash(str(error)))
        except BaseException as error:  # such as KeyboardInterrupt, which would stop the loop
            state.channel.finish(Crash(described(error)))
        state.channel.finish()

    def _complete(self, episode_id: str, messages: Messages) -> Future[str]:
        self._calls_a_model = True
        return client_for(self._config).submit(messages, episode_id)

    def _decide(self, state: _Slot) -> Decision:
        channel = state.channel
        if channel.is_over:
            return channel.fault or Move(Action.STOP)
        if not channel.requests:
            return self._wait(state)
        kind, text, _ = channel.requests[0]
        if kind == "ask" and self._budget == 0:
            self._reply(state, None)
            return Wait()
        if kind == "ask":
            return inquiry_in_words(text, state.said)
        with channel.lock:
            if not state.is_doing:
                channel.driver.start(text)
            move, result = channel.driver.move(), channel.driver.result
        state.is_doing = move is not None
        if move:
            state.needs_view, channel.idle_calls = True, 0
            return move
        assert result is not None
        channel.note(command=text, result=result.text, reason=result.reason)
        if result.reason == "not_understood" and self._config.llm_url:
            client_for(self._config).note_unparsed(text, state.briefing.episode_id)
        self._reply(state, result)
        return Wait()

    def _reply(self, state: _Slot, value: Any) -> None:
        state.idle_since, state.turns = time.monotonic(), state.turns + 1
        if state.turns == self._turn_limit:
            state.channel.finish()
        state.channel.requests.popleft().reply.set_result(value)
        if state.channel.requests:
            self._woken.set()

    def _wait(self, state: _Slot) -> Wait | Fault:
        seconds = self._idle_seconds
        if time.monotonic() - state.idle_since < seconds:
            return Wait()
        is_alive = threading.Event()
        self._loop.call_soon_threadsafe(is_alive.set)
        if not is_alive.wait(_LONGEST_BLOCK):
            raise ElbaError(
                "--agent: run blocks the event loop, so no episode can go on. Await what is slow, "
                "or give it to asyncio.to_thread."
            )
        return Fault(f"It did and asked nothing for {seconds:g} seconds, its idle_seconds.")


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:  # it ends the tasks that are left
        runner.get_loop().run_forever()


def inquiry_in_words(text: str, dialogue: Sequence[str]) -> Inquiry:
    """Give a question the kind and the object by which the scene and the commander answer."""
    query = parse_question(text, reversed(dialogue))
    question = Question(WHAT_NEXT.name if isinstance(query, WhatNext) else "free", text, None)
    if isinstance(query, Describe):
        question = Question(query.kind, text, query.object)
    return Inquiry((question,), preview=False)
