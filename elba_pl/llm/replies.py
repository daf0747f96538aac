"""A model's reply: as a server sends it, as the cache holds it, and without its thoughts."""

import json
import re

import msgspec

from elba_pl.storage.errors import ElbaError, writable

_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_THOUGHT_BEGINS = re.compile(rf"(?i:[<◁]{_TAG}[>▷])|\[THINK]|<\|channel\|?>(?:analysis|thought)")
_THOUGHT_ENDS = re.compile(
    rf"(?:(?i:[<◁]/{_TAG}\s*[>▷])|\[/THINK]|<\|channel\|>final<\|message\|>|<channel\|>)\s*"
)


class Reply(msgspec.Struct):
    """A model's reply. The counts are 0, and the reason None, if the server gave none."""

    text: str
    prompt_tokens: int
    completion_tokens: int
    finish_reason: str | None = None

    @property
    def answer(self) -> str:
        """What follows the last thought. A chat template may have written its opening tag."""
        return _THOUGHT_BEGINS.split(_THOUGHT_ENDS.split(self.text)[-1])[0]

    def is_cut(self, max_tokens: int) -> bool:
        """Return whether the model ran out of tokens."""
        reason = self.finish_reason
        return reason == "length" if reason else self.completion_tokens >= max_tokens


def reply_in(body: bytes) -> Reply:
    """Return the reply in a chat completion. If it holds an error, raise its words."""
    try:
        completion = json.loads(body)
        if said := completion.get("error"):
            raise ElbaError(str(said.get("message", said) if isinstance(said, dict) else said))
        choice, used = completion["choices"][0], completion.get("usage") or {}
        content, refusal = choice["message"].get("content") or "", choice["message"].get("refusal")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        tokens = int(used.get("prompt_tokens") or 0), int(used.get("completion_tokens") or 0)
        reason = f"refused, {refusal}" if refusal else choice.get("finish_reason")
        return Reply(writable(content), *tokens, reason and writable(reason))
    except ElbaError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ElbaError("The reply is no chat completion. Check --llm-url.") from error
