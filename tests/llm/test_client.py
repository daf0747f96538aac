"""The client and the reader, against a mock on loopback."""

import json
import threading
from concurrent.futures import as_completed

import pytest
from mock_llm import completion, mock_llm
from paths import TESTS

from elba_pl.contracts.goals import GoalEntry
from elba_pl.contracts.records import Usage
from elba_pl.llm.client import LLMClient
from elba_pl.llm.config import LLMConfig
from elba_pl.llm.react import action_in
from elba_pl.llm.reader import LLMReader
from elba_pl.storage.cache import cache_root
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.hashing import hash_value

pytest.importorskip("openai")


def ask(client, text="Hello", episode="episode", **options):
    return client.submit([{"role": "user", "content": text}], episode, **options)


def client_of(server, seed=0, **settings):
    return LLMClient(LLMConfig(**server.settings, **settings), seed)


def test_one_429_costs_one_retry_and_a_rerun_nothing():
    replies = iter([429, "Hi"])
    with mock_llm(lambda _: next(replies)) as server:
        first, again = (client_of(server) for _ in range(2))
        assert ask(first).result() == ask(again).result() == "Hi"
    assert len(server.requests) == 2
    assert first.take_usage("episode") == Usage(1, 0, 1, 10, 2)
    assert again.take_usage("episode") == Usage(1, 1, 0, 10, 2)


def test_only_its_own_key_is_sent_and_it_is_never_kept(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "elsewhere")
    names = ("authorization", "X-Gateway", "User-Agent")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "\n".join(f"{name}: elsewhere" for name in names))
    with mock_llm(lambda prompt: 401 if prompt == "Refuse" else "Hi") as server:
        client = client_of(server)
        ask(client, "Without a key").result()
        monkeypatch.setenv("ELBA_LLM_KEY", "invented")
        ask(client).result()
        with pytest.raises(ElbaError, match="refused Bearer <key>"):
            ask(client, "Refuse").result()
    keys = [each["headers"]["Authorization"] for each in server.requests[:2]]
    assert keys == ["Bearer none", "Bearer invented"] and "elsewhere" not in str(server.requests)
    assert not any(b"invented" in path.read_bytes() for path in cache_root().glob("llm/*"))
    with pytest.raises(ElbaError, match="no password"):
        LLMConfig(llm_url=server.settings["llm_url"].replace("//", "//me:invented@"))


def test_requests_are_bounded_and_have_a_deadline():
    release = threading.Event()
    with mock_llm(lambda _: "Late" * release.wait(30)) as server:
        limits = {"llm_concurrency": 1, "llm_timeout": 0.2, "llm_retries": 0}
        client = client_of(server, **limits)
        first, second, third = (ask(client, text) for text in "abc")
        assert third.cancel()  # it was still queued
        for reply in (first, second):
            with pytest.raises(ElbaError, match="timed out"):
                reply.result()
        release.set()


def test_a_request_waits_its_turn_while_the_server_answers_others():
    turn, arrived, now = threading.Semaphore(0), threading.Barrier(5), 0

    def reply(prompt):
        arrived.wait(60)
        return prompt * turn.acquire(timeout=60)

    with mock_llm(reply) as server:
        client = client_of(server, llm_retries=0)
        client._loop.time = lambda: now
        replies = [ask(client, text) for text in "abcd"]
        arrived.wait(60)
        finished = as_completed(replies)
        for _ in replies:
            now += 100  # seconds a reply, where the timeout is 120
            turn.release()
            next(finished)
    assert [each.result() for each in replies] == [*"abcd"]


@pytest.mark.parametrize(
    "content",
    [
        "<think>The goal.</think>\n\nNo idea.",
        "The goal.</think>No idea.",
        "<think>a</think>The goal.<THINKING>b</THINKING> No idea.",
        "[THINK]The goal.[/THINK]No idea.",
        "<|channel|>analysis<|message|>The goal.<|end|><|channel|>final<|message|>No idea.",
        "No idea.<think>The goal",
        [
            {"type": "thinking", "thinking": "The goal."},
            {"type": "text", "text": "No "},
            {"type": "text", "text": "idea."},
        ],
    ],
)
def test_thoughts_are_dropped_and_parts_are_joined(content):
    with mock_llm(lambda _: completion(content, reasoning_content="The goal.")) as server:
        client = client_of(server)
        assert [ask(client).result() for _ in range(2)] == ["No idea."] * 2
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (completion(None, "length"), "length.*--llm-max-tokens"),
        (completion("<think>The goal"), "--llm-max-tokens"),
        (completion("The goal, in a thought with no tag", "length"), "--llm-max-tokens"),
        (completion(None, refusal="I cannot."), "I cannot.*--llm-max-tokens"),
        ((200, {"error": {"message": "No credit"}}), r"No credit\.$"),
        ((400, {"message": "max_tokens exceeds the context"}), r"exceeds the context\.$"),
        ((200, ["Hi"]), "no chat completion. Check --llm-url"),
    ],
)
def test_a_reply_with_no_answer_is_an_error_and_is_not_cached(reply, message):
    replies = iter([reply, "Hi"])
    with mock_llm(lambda _: next(replies)) as server:
        client = client_of(server)
        with pytest.raises(ElbaError, match=message):
            ask(client, whole=True).result()
        assert ask(client).result() == "Hi"


@pytest.mark.parametrize(
    ("stored", "answer"),
    [
        ({"text": "Old"}, "Old"),
        ({"text": "The goal.</think>Old"}, "Old"),
        ({"text": ""}, "New"),
        ({"text": "<think>The goal"}, "New"),
        ({"text": "The goal", "completion_tokens": 256}, "New"),
    ],
)
def test_a_reply_that_the_release_cached_brings_back_only_an_answer(stored, answer):
    with mock_llm(lambda _: "New") as server:
        url, model = server.settings.values()
        request = {"model": model, "messages": [{"role": "user", "content": "Hello"}]}
        key = hash_value(url, request | {"temperature": 0.0, "max_tokens": 256})
        sample = json.loads((TESTS / "formats/reply-1.json").read_bytes())
        (cache_root() / "llm").mkdir(parents=True, exist_ok=True)
        (cache_root() / "llm" / f"{key}.json").write_text(json.dumps(sample | stored))
        client = client_of(server)
        assert [ask(client, whole=True).result() for _ in range(2)] == [answer] * 2
    assert len(server.requests) == (answer == "New")


def test_it_learns_what_a_server_does_not_take():
    def reply(prompt):
        request = server.requests[-1]
        refused = [name for name in ("max_tokens", "temperature", "seed") if name in request]
        refused += [each["role"] for each in request["messages"] if each["role"] != "user"]
        return (400, {"error": {"message": f"Unsupported: {refused[0]}"}}) if refused else prompt

    with mock_llm(reply) as server:
        client = client_of(server, llm_temperature=1)
        for text in "ab":
            messages = [{"role": "system", "content": "Rules"}, {"role": "user", "content": text}]
            assert client.submit(messages).result() == f"Rules\n\n{text}"
    assert len(server.requests) == 6 and server.requests[-1]["max_completion_tokens"] == 256


def test_each_call_is_a_new_sample_and_a_seed_repeats_them():
    def samples(seed):
        client = client_of(server, seed, llm_temperature=1)
        return [ask(client, episode=name).result() for name in "aaabc"]

    with mock_llm(lambda _: str(server.requests[-1]["seed"])) as server:
        first, again, other = map(samples, (0, 0, 1))
    assert first == again and len({*first, *other}) == len(server.requests) == 10


@pytest.mark.parametrize(
    "reply",
    [
        "find sink",
        "Thought: x. Action: find sink",
        "Thought: x.\nAction:\nfind sink",
        "Thought 1: my next action: look.\nAction 1: find sink\nObservation 1: ok\nAction 2: stop",
        "**Action:** `find sink`",
        "Action:\n```text\nfind sink\n```",
        'Action: "find sink" Observation: found',
    ],
)
def test_react_finds_the_action(reply):
    assert action_in(reply) == "find sink"


def test_the_reader_counts_what_is_no_reading():
    replies = {
        "a": "<think>\n</think>\n```json\n"
        '{"kind": "instruction", "goal": [{"object": "Mug", "in": "Sink"}]}\n```',
        "b": "Sure! It is an instruction.",
        "c": '{"kind": "instruction", "goal": [{"object": "Unicorn"}]}',
    }
    with mock_llm(lambda prompt: replies[prompt[-1]]) as server:
        client = client_of(server)
        good, *bad = LLMReader(client).read(list(replies))
    assert good.goal == (GoalEntry("Mug", place="Sink"),)
    assert [each.kind for each in bad] == ["unclear"] * 2
    assert client.take_usage("any").unparsed == [replies["b"], replies["c"]]
