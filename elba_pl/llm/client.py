"""The one client for language models, with its cache and its count of tokens."""

import asyncio
import logging
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import cache
from typing import Any
from weakref import WeakValueDictionary

import msgspec

from elba_pl.contracts.records import Usage
from elba_pl.llm.config import LLMConfig
from elba_pl.llm.replies import Reply
from elba_pl.storage.cache import cache_root, cached_path, is_sound
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned_as, write_versioned
from elba_pl.storage.hashing import hash_value, keyed_random

log = logging.getLogger(__name__)

_SHOWN_REPLIES = 3  # that do not parse, in the terminal; the records have all
_ASK_AGAIN = "Delete it, and the model is asked again."


class LLMClient:
    """Asks one model, from any thread.

    Args:
        config: The server, the model and the limits.
        seed: Above temperature 0, each call is a new sample, and this repeats them all.
        is_cached: Keep replies on disk, so that the same request is never sent twice.
    """

    def __init__(self, config: LLMConfig, seed: int = 0, is_cached: bool = True) -> None:
        config.require_llm("This agent")
        try:
            from elba_pl.llm.server import ChatServer
        except ImportError as error:
            raise ElbaError("Language models need `pip install 'elba_pl[llm]'`.") from error
        self._config, self._seed, self._is_cached = config, seed, is_cached
        self._server = ChatServer(config)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="llm", daemon=True).start()
        self._sending: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()  # by request
        self._lock = threading.Lock()
        self.reset_usage()

    def submit(
        self,
        messages: Sequence[Mapping[str, Any]],
        episode_id: str | None = None,
        whole: bool = False,
    ) -> Future[str]:
        """Begin a request, whose result is the reply without its thoughts, or an `ElbaError`.

        Args:
            messages: The chat so far.
            episode_id: Whose tokens they are. Default: the next episode to end.
            whole: Refuse a reply that ran out of tokens. It may be a thought with no tag.
        """
        request: dict[str, Any] = {
            "model": self._config.llm_model,
            "messages": [*map(dict, messages)],
            "temperature": self._config.llm_temperature,
            "max_tokens": self._config.llm_max_tokens,
        }
        if self._config.llm_temperature:
            with self._lock:
                samples, prompt = self._samples[episode_id], hash_value(request)
                samples[prompt] += 1
                rng = keyed_random(self._seed, episode_id or "", prompt, samples[prompt])
            request["seed"] = rng.getrandbits(31)
        work = self._complete(request, episode_id, whole)
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def note_unparsed(self, reply: str, episode_id: str | None = None) -> None:
        """Count a reply that did not have the form that was asked for."""
        with self._lock:
            self._unparsed[episode_id].append(reply)
            self._shown += 1
            if self._shown <= _SHOWN_REPLIES:
                log.warning("A reply of the language model does not parse: %.200r", reply)

    def take_usage(self, episode_id: str) -> Usage:
        """Return what an episode has used, with what belongs to none, and count from 0 again."""
        with self._lock:
            counts = self._counts.pop(episode_id, Counter()) + self._counts.pop(None, Counter())
            unparsed = self._unparsed.pop(episode_id, []) + self._unparsed.pop(None, [])
            self._samples.pop(episode_id, None)
        return Usage(**counts, unparsed=unparsed)

    def reset_usage(self) -> None:
        """Begin a run's account."""
        with self._lock:
            self._counts: dict[str | None, Counter[str]] = defaultdict(Counter)
            self._samples: dict[str | None, Counter[str]] = defaultdict(Counter)  # of each prompt
            self._unparsed: dict[str | None, list[str]] = defaultdict(list)
            self._shown = 0

    async def _complete(self, request: dict[str, Any], episode_id: str | None, whole: bool) -> str:
        key = hash_value(self._config.llm_url, request)
        path, counts = cache_root() / "llm" / f"{key}.json", Counter(calls=1, cached=1)
        turn = self._sending.setdefault(key, asyncio.Lock()) if self._is_cached else asyncio.Lock()
        async with turn:
            is_stored = self._is_cached and is_sound(path)
            reply = read_versioned_as(path, "reply", Reply, _ASK_AGAIN) if is_stored else None
            if reply and not self._has_answer(reply, whole):
                path.unlink(missing_ok=True)
                reply = None
            if reply is None:
                (reply, counts["retries"]), counts["cached"] = await self._server.send(request), 0
                if self._is_cached and self._has_answer(reply, whole):
                    fields = msgspec.structs.asdict(reply)
                    cached_path(path, lambda draft: write_versioned(draft, "reply", fields))
        counts.update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        with self._lock:
            self._counts[episode_id] += counts
        if not self._has_answer(reply, whole):
            raise ElbaError(
                f"{self._config.llm_url}: the model ended without an answer (reason: "
                f"{reply.finish_reason}). If it ran out of tokens, raise --llm-max-tokens."
            )
        return reply.answer

    def _has_answer(self, reply: Reply, whole: bool) -> bool:
        is_cut = whole and reply.is_cut(self._config.llm_max_tokens)
        return bool(reply.answer.strip()) and not is_cut


@cache
def _shared_client(config: LLMConfig, seed: int, is_cached: bool, process: int) -> LLMClient:
    return LLMClient(config, seed, is_cached)  # for each process, as a fork has no loop's thread


def client_for(config: Any) -> LLMClient:
    """Return the client that all parts of an evaluation share, given its `EvalConfig`."""
    own = LLMConfig(**LLMConfig.values_in(config))
    return _shared_client(own, config.seed, config.cache == "disk", os.getpid())
