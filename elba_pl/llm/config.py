"""The language model's settings."""

import re
from dataclasses import dataclass

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.settings import Settings, setting

KEY_VARIABLE = "ELBA_LLM_KEY"
REACT = "elba_pl.llm.react.ReActAgent"  # what `--agent react` stands for


@dataclass(frozen=True)
class LLMConfig(Settings):
    """The language model of --agent react, --answerer llm, --reader llm and your text agents.

    Args:
        llm_url: The base address of an OpenAI-compatible server, which usually ends in /v1. Its
            key, if it needs one, is read from ELBA_LLM_KEY.
        llm_model: The model's name on that server.
        llm_temperature: Of its sampling.
        llm_max_tokens: Most tokens in a reply, with its thoughts.
        llm_concurrency: Most requests at once.
        llm_timeout: Seconds without a reply, to it or to one ahead, until a request is tried again.
        llm_retries: How often, after a timeout, a 429 or a server error.
    """

    llm_url: str | None = None
    llm_model: str | None = None
    llm_temperature: float = setting(0.0, least=0)
    llm_max_tokens: int = setting(256, least=1)
    llm_concurrency: int = setting(64, least=1, in_run_key=False, in_experiment_key=False)
    llm_timeout: float = setting(120.0, above=0, in_run_key=False, in_experiment_key=False)
    llm_retries: int = setting(4, least=0, in_run_key=False, in_experiment_key=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        # The address goes into the run's files, so it may hold no secret, and is not quoted here.
        if self.llm_url is not None and not re.fullmatch(
            r"https?://[^\s/@?#][^\s@?#]*", self.llm_url
        ):
            raise ElbaError(
                "--llm-url must begin with http:// or https://, and have no password or query. "
                f"Put a key in {KEY_VARIABLE}."
            )

    def require_llm(self, user: str) -> None:
        """Refuse settings that name no model. `user` is what needs one."""
        if not (self.llm_url and self.llm_model):
            raise ElbaError(f"{user} needs a language model. Give --llm-url and --llm-model.")
