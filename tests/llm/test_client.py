"""The client and the reader, against a mock on loopback."""

import threading

import pytest
from mock_llm import mock_llm

from elba_pl.contracts.readings import GoalEntry
from elba_pl.contracts.records import Usage
from elba_pl.llm.client import LLMClient
from elba_pl.llm.config import LLMConfig
from elba_pl.llm.reader import LLMReader
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError

pytest.importorskip("openai")


def ask(client, text="Hello"):
    return client.submit([{"role": "user", "content": text}], "episode")


def test_one_429_costs_one_retry_and_a_rerun_nothing():
    replies = iter([429, "Hi"])
    with mock_llm(lambda _: next(replies)) as server:
        first, again = (LLMClient(LLMConfig(**server.settings)) for _ in range(2))
        assert ask(first).result() == ask(again).result() == "Hi"
    assert len(server.requests) == 2
    assert first.take_usage("episode") == Usage(1, 0, 1, 10, 2)
    assert again.take_usage("episode") == Usage(1, 1, 0, 10, 2)


def test_the_key_is_sent_and_never_kept(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    with mock_llm(lambda prompt: 401 if prompt == "Refuse" else "Hi") as server:
        client = LLMClient(LLMConfig(**server.settings))
        ask(client, "Without a key").result()
        monkeypatch.setenv("ELBA_LLM_KEY", "invented")
        ask(client).result()
        with pytest.raises(ElbaError, match="refused Bearer <key>"):
            ask(client, "Refuse").result()
    assert [each["key"] for each in server.requests[:2]] == ["Bearer none", "Bearer invented"]
    assert not any(b"invented" in path.read_bytes() for path in cache_root().glob("llm/*"))
    with pytest.raises(ElbaError, match="no password"):
        LLMConfig(llm_url=server.settings["llm_url"].replace("//", "//me:invented@"))


def test_requests_are_bounded_and_have_a_deadline():
    release = threading.Event()
    with mock_llm(lambda _: "Late" * release.wait(30)) as server:
        limits = {"llm_concurrency": 1, "llm_timeout": 0.2, "llm_retries": 0}
        client = LLMClient(LLMConfig(**server.settings, **limits))
        first, second, third = (ask(client, text) for text in "abc")
        assert third.cancel()  # it was still queued
        for reply in (first, second):
            with pytest.raises(ElbaError, match="timed out"):
                reply.result()
        release.set()


def test_the_reader_counts_what_is_no_reading():
    replies = {
        "a": '```json\n{"kind": "instruction", "goal": [{"object": "Mug", "in": "Sink"}]}\n```',
        "b": "Sure! It is an instruction.",
        "c": '{"kind": "instruction", "goal": [{"object": "Unicorn"}]}',
    }
    with mock_llm(lambda prompt: replies[prompt[-1]]) as server:
        client = LLMClient(LLMConfig(**server.settings))
        good, *bad = LLMReader(client).read(list(replies))
    assert good.goal == (GoalEntry("Mug", place="Sink"),)
    assert [each.kind for each in bad] == ["unclear"] * 2
    assert client.take_usage("any").unparsed == [replies["b"], replies["c"]]
