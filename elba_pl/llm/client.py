"""The one client for OpenAI-compatible servers, with its cache and its count of tokens."""

import logging
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import msgspec

from elba_pl.contracts.records import Usage
from elba_pl.llm.config import KEY_VARIABLE, LLMConfig
from elba_pl.storage.blame import writable
from elba_pl.storage.cache import cache_root, cached_path
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned, write_versioned
from elba_pl.storage.hashing import hash_value

log = logging.getLogger(__name__)

_SHOWN_REPLIES = 3  # that do not parse, in the terminal; the records have all
_ASK_AGAIN = "Delete it, and the model is asked again."


class Reply(msgspec.Struct):
    """A model's reply, as the cache holds it. The counts are 0 if the server gave none."""

    text: str
    prompt_tokens: int
    completion_tokens: int


def read_reply(path: Path) -> Reply:
    """Return the reply in a file of the cache."""
    try:
        return msgspec.convert(read_versioned(path, "reply", _ASK_AGAIN), Reply)
    except msgspec.ValidationError as error:
        raise ElbaError(f"{path}: {error}. {_ASK_AGAIN}") from error


class LLMClient:
    """Asks one model, from any thread. The SDK does the retries, and honours Retry-After.

    Args:
        config: The server, the model and the limits.
        seed: Sent with each request that samples.
        is_cached: Keep replies on disk, so that the same request is never sent twice.
    """

    def __init__(self, config: LLMConfig, seed: int = 0, is_cached: bool = True) -> None:
        config.require_llm("This agent")
        try:
            import openai
        except ImportError as error:
            raise ElbaError("Language models need `pip install 'elba_pl[llm]'`.") from error
        self._config, self._is_cached = config, is_cached
        self._options = {"temperature": config.llm_temperature, "max_tokens": config.llm_max_tokens}
        self._options |= {"seed": seed} if config.llm_temperature else {}
        # A key of its own, or the SDK would send OPENAI_API_KEY to whatever server this is.
        self._sdk = openai.OpenAI(
            base_url=config.llm_url,
            api_key="none",
            timeout=config.llm_timeout,
            max_retries=config.llm_retries,
        )
        self._threads = ThreadPoolExecutor(config.llm_concurrency, "llm")
        self._lock = threading.Lock()
        self._counts: dict[str | None, Counter[str]] = defaultdict(Counter)
        self._unparsed: dict[str | None, list[str]] = defaultdict(list)
        self._shown = 0

    def submit(
        self, messages: Sequence[Mapping[str, Any]], episode_id: str | None = None
    ) -> Future[str]:
        """Begin a request, whose result is the reply's text or an `ElbaError`.

        Args:
            messages: The chat so far.
            episode_id: Whose tokens they are. Default: the next episode to end.
        """
        request = {"model": self._config.llm_model, "messages": [*map(dict, messages)]}
        return self._threads.submit(self._complete, request | self._options, episode_id)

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
        return Usage(**counts, unparsed=unparsed)

    def reset_usage(self) -> None:
        """Forget what a run that was stopped has left behind."""
        with self._lock:
            self._counts.clear()
            self._unparsed.clear()
            self._shown = 0

    def _complete(self, request: dict[str, Any], episode_id: str | None) -> str:
        counts = Counter(calls=1, cached=1)

        def send() -> Reply:
            reply, counts["retries"] = self._send(request)
            counts["cached"] = 0
            return reply

        def store(file: Path) -> None:
            write_versioned(file, "reply", msgspec.structs.asdict(send()))

        path = cache_root() / "llm" / f"{hash_value(self._config.llm_url, request)}.json"
        reply = read_reply(cached_path(path, store)) if self._is_cached else send()
        counts.update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        with self._lock:
            self._counts[episode_id] += counts
        return reply.text

    def _send(self, request: dict[str, Any]) -> tuple[Reply, int]:
        """Return the server's reply, and how many retries it took."""
        import openai

        url, key = self._config.llm_url, os.environ.get(KEY_VARIABLE, "").strip()
        chat = (self._sdk.with_options(api_key=key) if key else self._sdk).chat
        try:
            response = chat.completions.with_raw_response.create(**request)
            completion = response.parse()
            text, used = completion.choices[0].message.content or "", completion.usage
            tokens = (used.prompt_tokens or 0, used.completion_tokens or 0) if used else (0, 0)
            return Reply(writable(text), *tokens), response.retries_taken
        except openai.APIError as error:
            said = str(error).replace(key, "<key>") if key else str(error)  # servers may quote it
            remedy = f"Check the server, --llm-model, --llm-timeout and {KEY_VARIABLE}."
            raise ElbaError(f"{url}: {said[:300].rstrip('.')}. {remedy}") from None
        except (AttributeError, IndexError, TypeError, ValueError) as error:
            raise ElbaError(f"{url}: its reply is no chat completion. Check --llm-url.") from error


class _RunSettings(Protocol):
    @property
    def seed(self) -> int: ...

    @property
    def cache(self) -> str: ...


_shared_client = cache(LLMClient)


def client_for(config: _RunSettings) -> LLMClient:
    """Return the client that all parts of an evaluation share, so that its limits hold for all."""
    assert isinstance(config, LLMConfig)
    own = LLMConfig(**LLMConfig.values_in(config))
    return _shared_client(own, config.seed, config.cache == "disk")
