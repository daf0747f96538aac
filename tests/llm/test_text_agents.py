"""Text agents through `evaluate`, with and without a language model."""

import asyncio
import re
import sys
import threading
from functools import partial

import pytest
from manual import code_in
from mock_llm import mock_llm

import elba_pl
from elba_pl.cli.main import main
from elba_pl.contracts.scene import GOAL_THROUGH_ANSWERS
from elba_pl.llm.config import REACT

pytest.importorskip("openai")
pytestmark = pytest.mark.slow


@pytest.fixture
def run(data, tmp_path):
    usual = {"data": data, "split": "valid_seen", "limit": 4, "out": tmp_path / "run"}
    return lambda **settings: elba_pl.evaluate(**usual | {"answerer": "goal"} | settings)


def test_the_pages_example_runs(data, monkeypatch):
    small = partial(elba_pl.evaluate, data=data, split="valid_seen")  # spares making the sample
    monkeypatch.setattr(elba_pl, "evaluate", small)
    together = threading.Barrier(4)

    def reply(prompt):
        if "You: " not in prompt:
            together.wait(60)  # the four episodes' calls overlap
            return "What should I do next?"
        return "stop" if "\n> " in prompt else re.search("go to [^,]+", prompt)[0]

    with mock_llm(reply) as server:
        monkeypatch.setenv("URL", server.settings["llm_url"])
        monkeypatch.setenv("MODEL", "mock")
        exec(code_in("extending.md", "A text agent"), names := {})
    result = names["result"]
    assert (result.questions, result.broken) == (1, 0)
    assert result.metrics["llm"]["prompt_tokens"] == 120 and "12 calls" in str(result)
    truths = result.metrics["provenance"]["ground_truth"]
    assert GOAL_THROUGH_ANSWERS in truths and "depth" in truths[0]
    for record in result.episodes:
        assert record.ended_by == "stop" and record.consultations[0].chosen.answer.text
        assert record.log[0] == (0, {"reply": "What should I do next?"})


def test_an_agent_that_calls_a_model_is_refused_if_none_is_named(run):
    class Caller(elba_pl.TextAgent):
        async def run(self, episode):
            await episode.complete("Hello")

    with pytest.raises(elba_pl.ElbaError, match="--llm-url"):
        run(agent=Caller)


class Relay(elba_pl.TextAgent):
    """The first episode's call lasts until another has played to its end."""

    ended = None

    async def run(self, episode):
        if self.ended is None:
            self.ended = asyncio.Event()
            await asyncio.wait_for(self.ended.wait(), 120)
        await episode.do("find", "dumbbell")
        loose = re.search(r"pickup ([a-z ]+) \d", str(episode.look()))[1]
        answers = [await episode.ask(f"Where is the {loose}?") for _ in range(2)]
        episode.log(frame=episode.look().frame.shape, answers=answers)
        self.ended.set()


def test_a_slow_call_stalls_no_other_episode_even_in_a_running_loop(run):
    async def as_in_jupyter():
        return run(agent=Relay, limit=2, budget=1, search_steps=5, answerer="scene")

    for record in asyncio.run(as_in_jupyter()).episodes:
        assert record.ended_by == "stop" and record.traj_len > 1
        command, (_, logged) = record.log
        assert command.fields["reason"] == "not_found" and logged["frame"] == [64, 64, 3]
        assert " is " in logged["answers"][0] and logged["answers"][1] is None


class Troubled(elba_pl.TextAgent):
    idle_seconds, begun = 3, 0

    async def run(self, episode):
        self.begun = number = self.begun + 1
        if number == 1:
            sys.exit("gave up")
        while number == 2:
            episode.look()
        while number == 3:
            await episode.do("dance")
        while number == 4:
            await asyncio.sleep(0.1)


def test_trouble_ends_only_its_own_episode(run, monkeypatch):
    monkeypatch.setattr("elba_pl.goal_agent.text.episode.MAX_IDLE_CALLS", 5)
    endings = [(r.ended_by, r.error_message) for r in run(agent=Troubled, limit=5).episodes]
    assert sorted(endings) == [
        ("crashed", "SystemExit: gave up"),
        ("error", "It did and asked nothing for 3 seconds, its idle_seconds."),
        *[("error", "It made 5 calls in a row that took no step.")] * 2,
        ("stop", None),
    ]


def test_react_asks_a_language_model_and_counts_what_does_not_parse(run):
    def reply(prompt):
        if "The robot asks" in prompt:
            return f"<think>{prompt}</think>" + re.search("Still to do: (.*)", prompt)[1]
        return "Action: stop</think>Hm. Action: What next?" if "so far" in prompt else "No idea."

    with mock_llm(reply) as server:
        result = run(agent="react", answerer="llm", benchmark="live", limit=2, **server.settings)
    assert result.metrics["llm"]["unparsed"] == 6 and result.broken == 0
    for record in result.episodes:
        assert (record.llm.calls, record.llm.unparsed) == (5, ["No idea."] * 3)
        assert not re.search("all is done|The goal", record.consultations[0].chosen.answer.text)
    with pytest.raises(elba_pl.ElbaError, match="--llm-url"):
        run(agent="react")


@pytest.mark.parametrize("silence", [{"ask": "never"}, {"budget": 0}])
def test_a_silenced_react_is_not_heard_and_runs_out_of_turns(run, silence):
    agent = {"class_path": REACT, "init_args": {"turns": 2}}
    with mock_llm(lambda _: "Action: ask What next?") as server:
        result = run(agent=agent, **silence, **server.settings)
    for record in result.episodes:
        assert (record.ended_by, record.cause, record.predicted_stop) == ("max_turns",) * 2 + (0,)
        assert (record.questions_consulted, record.llm.calls) == (0, 2)
    prompts = str([each["messages"][:2] for each in server.requests])
    assert "QUESTION" not in prompts and "Driver did: " in prompts


def test_the_goal_agent_reads_with_a_language_model(run):
    with mock_llm(lambda _: "Hm.") as server:
        result = run(reader="llm", ask="start", limit=2, max_traj_steps=3, **server.settings)
    assert result.metrics["llm"]["unparsed"] == result.metrics["llm"]["calls"] > 0
    assert result.broken == 0 and "reader" not in result.metrics["provenance"]["weights"]


def test_instances_by_id(run, corpus, data, tmp_path):
    ids = sorted(each.instance_id for each in corpus.instances("valid_seen").instances[1:3])
    flags = ["--data", str(data), "--split", "valid_seen", "--out", str(tmp_path / "run")]
    assert main(["eval", *flags, "--agent", "stop", "--ids", ",".join(ids)]) == 0
    again = run(agent="stop", ids=ids[::-1], limit=None, answerer="scene")
    assert [record.instance_id for record in again.episodes] == ids
    with pytest.raises(elba_pl.ElbaError, match=f"no edh instance {ids[0]}x.*nearest.*{ids[0]}"):
        run(agent="stop", ids=[f"{ids[0]}x"], answerer="scene")
