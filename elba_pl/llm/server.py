"""Requests to an OpenAI-compatible server. Importing this needs the `llm` extra."""

import asyncio
import logging
import os
import re
from typing import Any

import openai

from elba_pl.llm.config import KEY_VARIABLE, LLMConfig
from elba_pl.llm.replies import Reply, reply_in
from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

# What some servers do not take, and how they say so.
_QUIRKS = {
    "max_tokens": r"max_(completion_)?tokens",
    "temperature": r"temperature",
    "seed": r"\bseed\b",
    "system role": r"\bsystem\b|roles must alternate|developer instruction",
}
_BAD_VALUE = r"context|too (large|long)|maximum|at most|between|less than"  # and so no quirk


class _Connection(openai.DefaultAsyncHttpxClient):
    """Sends none of the SDK's headers, and lets a request wait its turn at a busy server."""

    def __init__(self, config: LLMConfig) -> None:
        super().__init__(timeout=None)
        self._seconds, self._longest_queue = config.llm_timeout, config.llm_concurrency
        self._deadlines: dict[asyncio.Timeout, int] = {}  # each with the replies that came before

    async def send(self, request: Any, **options: Any) -> Any:
        # The SDK's hold what OPENAI_* variables say, which is meant for OpenAI alone.
        headers = {
            "Authorization": f"Bearer {_key() or 'none'}",
            "Content-Type": "application/json",
        }
        own = self.build_request("POST", request.url, content=request.content, headers=headers)
        async with asyncio.timeout(self._seconds) as deadline:
            self._deadlines[deadline] = 0
            try:
                response = await super().send(own, **options)
            finally:
                del self._deadlines[deadline]
        for each in self._deadlines if response.is_success else ():
            self._deadlines[each] += 1
            if self._deadlines[each] < self._longest_queue and not each.expired():  # else lost
                each.reschedule(asyncio.get_running_loop().time() + self._seconds)
        response.request = request  # the SDK reads its own headers back
        return response


class ChatServer:
    """One server, asked from one event loop. The SDK retries errors, and honours Retry-After."""

    def __init__(self, config: LLMConfig) -> None:
        self._config = config
        self._chat = openai.AsyncOpenAI(
            base_url=config.llm_url,
            api_key="none",
            max_retries=config.llm_retries,
            http_client=_Connection(config),
        ).chat.completions.with_raw_response
        self._places = asyncio.Semaphore(config.llm_concurrency)
        self._quirks: set[str] = set()

    async def send(self, request: dict[str, Any]) -> tuple[Reply, int]:
        """Return the reply and how many retries it took. What the server refuses is left out."""
        async with self._places:
            quirks, timeouts = set(self._quirks), 0
            while timeouts <= self._config.llm_retries:
                try:
                    response = await self._chat.create(**_without(quirks, request))
                    reply = reply_in(response.content)
                except TimeoutError:
                    timeouts += 1
                except (openai.APIStatusError, ElbaError) as error:
                    quirks.add(self._quirk_in(error, quirks))
                except openai.APIError as error:
                    raise self._error(f"{error} Check the server, and --llm-url.") from None
                else:
                    for quirk in sorted(quirks - self._quirks):
                        log.warning("%s takes no %s. Adapting to it.", self._config.llm_url, quirk)
                    self._quirks |= quirks
                    return reply, timeouts + response.retries_taken
        raise self._error("the request timed out. Check the server, or raise --llm-timeout.")

    def _quirk_in(self, error: Exception, known: set[str]) -> str:
        """Return the new quirk that a refusal shows. Without one, raise the server's message."""
        status, body = getattr(error, "status_code", 200), getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        if status in (200, 400, 422, 500) and not re.search(_BAD_VALUE, said, re.IGNORECASE):
            for quirk, pattern in _QUIRKS.items():
                if quirk not in known and re.search(pattern, said, re.IGNORECASE):
                    return quirk
        said = said.replace(_key(), "<key>") if _key() else said  # servers may quote it
        suspect = {401: KEY_VARIABLE, 403: KEY_VARIABLE, 404: "--llm-url and --llm-model"}
        remedy = f" Check {suspect[status]}." if status in suspect else ""
        raise self._error(f"HTTP {status}: {said[:500].rstrip('.')}.{remedy}") from None

    def _error(self, problem: str) -> ElbaError:
        return ElbaError(f"{self._config.llm_url}: {problem}")


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _without(quirks: set[str], request: dict[str, Any]) -> dict[str, Any]:
    """Return a request in the form that a server with these quirks takes."""
    kept = {name: value for name, value in request.items() if name not in quirks}
    if "max_tokens" in quirks:
        kept["max_completion_tokens"] = request["max_tokens"]
    if "system role" in quirks:
        messages: list[dict[str, Any]] = []
        for message in request["messages"]:
            each = message | {"role": "user"} if message["role"] == "system" else message
            if messages and messages[-1]["role"] == each["role"] == "user":  # they must alternate
                each = each | {"content": _joined(messages.pop()["content"], each["content"])}
            messages.append(each)
        kept["messages"] = messages
    return kept


def _joined(*contents: Any) -> Any:
    """Return messages' contents as one. Each is a text, or a list of parts such as images."""
    if all(isinstance(each, str) for each in contents):
        return "\n\n".join(contents)
    lists = ([{"type": "text", "text": c}] if isinstance(c, str) else c for c in contents)
    return [part for parts in lists for part in parts]
