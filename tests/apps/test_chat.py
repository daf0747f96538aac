import json
import re
import signal
import subprocess
import sys
import threading
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from browser import page  # noqa: F401
from playwright.sync_api import expect
from werkzeug.serving import make_server

from elba_pl.agents import eval_config
from elba_pl.apps.chat.server import create_app
from elba_pl.apps.chat.session import ChatSession
from elba_pl.cli.main import main
from elba_pl.cli.talk_commands import _PERSON
from elba_pl.contracts.agent import Move
from elba_pl.contracts.questions import Answer
from elba_pl.language.questions import (
    WHAT_NEXT,
)
from elba_pl.paper_agent.actioner.listening.network import ListeningExecutor
from elba_pl.paper_agent.questioner import Questioner
from elba_pl.report.run import read_run
from elba_pl.report.viewer.fragment import viewer_html

# ruff: noqa: F811  (`page` is imported, and then asked for)
MARKUP = "<img src=x onerror=\"throw 'ran'\"></script>"
FETCH = "pick up the sofa"  # no room lets it, so the agent searches until its steps run out


@pytest.fixture
def open_chat(data, weights, tmp_path, monkeypatch):
    """The agent doubts any plan, turns for as long as it has one, and asks at every step."""

    def turning(executor, episode, *logits):
        return Move("Turn Left" if episode.tracker.current else "Stop")

    def first(questioner, history, scores):  # which is for the person, while the budget lasts
        return 0

    monkeypatch.setattr(ListeningExecutor, "_choose", turning)
    monkeypatch.setattr(Questioner, "draw", first)

    def opened(**settings):
        fixed = {"data": data, "weights": weights, "out": tmp_path, "split": "valid_seen"}
        fixed |= {"preset": "tiny", "answerer": _PERSON, "planner": "outside.Obedient"}
        eager = {"action_threshold": 0, "object_threshold": 0, "qa": "oracle"}
        return ChatSession(eval_config(settings, fixed | eager | {"max_traj_steps": 10}))

    return opened


@pytest.fixture
def client(open_chat):
    return create_app(open_chat(), threading.Lock()).test_client()


@pytest.fixture
def url(open_chat):
    server = make_server("127.0.0.1", 0, create_app(open_chat(), threading.Lock()), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


def first_task(menu):
    return next(iter(menu["rooms"].values()))[0]["id"]


def play(session, *replies):
    """To the end, skipping the questions for which there are no replies left."""
    session.start_task(first_task(session.menu()))
    live, replies = session.live, iter(replies)
    while live.record is None:
        live.reply(next(replies, None)) if live.question else live.step()
    session.save_if_over()
    return live.record


def test_a_person_answers_skips_and_opens_the_saved_run(page, url, tmp_path):
    page.goto(url)
    page.get_by_text("Start this task").click()
    page.get_by_label("Speed").select_option("fast")
    expect(page.locator(".said.Agent")).to_contain_text(WHAT_NEXT.question().text)
    expect(page.locator(".goal .open").first).to_be_visible()
    assert page.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)")
    page.get_by_label("Your answer").fill(FETCH)
    page.get_by_role("button", name="That is all.").click()
    expect(page.locator(".said.Agent")).to_have_count(2)
    page.reload()  # the question is still open
    page.get_by_label("Your answer").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".said.Agent")).to_have_count(3)
    page.get_by_role("button", name="Skip").click()
    expect(page.locator(".said.You")).to_contain_text([FETCH, MARKUP, "skipped"])
    page.get_by_text("End and save").click()
    expect(page.locator("#end")).to_contain_text("Failure")

    (record,) = read_run(tmp_path / "chat-001").records
    answers = [each.chosen.answer for each in record.consultations if each.chosen]
    said = [Answer(f"{FETCH}. That is all.", "person"), Answer(MARKUP, "person"), None]
    assert answers[:3] == said
    assert record.answers_previewed == 0
    free = {c.answer.source for each in record.consultations for c in each.candidates if c.answer}
    assert free == {"planner"}
    page.goto(url + page.locator("#end a").get_attribute("href"))
    expect(page.locator(".answer").nth(1)).to_contain_text(MARKUP)
    expect(page.locator(".trace")).to_be_visible()


def test_a_typed_instruction_has_no_goal_anywhere(page, url, tmp_path):
    page.goto(url)
    expect(page.locator(".places li").first).to_be_visible()
    page.get_by_label("Type an instruction").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".said.You")).to_contain_text(MARKUP)
    page.get_by_role("button", name="That is all.").click()
    expect(page.locator("#end")).to_contain_text("No goal to checkThe agent chose Stop.")

    (record,) = read_run(folder := tmp_path / "chat-001").records
    assert (record.has_goal, record.success, record.final_conditions_total) == (False, 0, 0)
    assert "success" not in json.loads((folder / "metrics.json").read_text())
    page.goto(url + page.locator("#end a").get_attribute("href"))
    expect(page.locator(".badge")).to_have_text("No goal to check")
    expect(page.locator(".said")).to_contain_text(MARKUP)
    assert main(["report", str(folder), "--out", str(tmp_path / "report")]) == 0
    page.goto((tmp_path / "report" / "index.html").as_uri())
    expect(page.locator(".elba .badge")).to_have_text("No goal to check")
    (table,) = (tmp_path / "report").rglob("results.md")
    assert re.search(r"no goal to check.*chat-001 +\| +n/a", table.read_text(), re.DOTALL)
    assert main(["gif", str(folder), "--out", str(tmp_path / "typed.gif")]) == 0


def test_a_skip_does_not_mean_that_the_object_is_missing(open_chat):
    """Were it given up, the plan would be over, and the agent would stop."""
    record = play(open_chat(budget=99), f"{FETCH}. That is all.")
    skipped = [each.chosen for each in record.consultations[1:] if each.chosen]
    assert {(pair.question.kind, pair.answer) for pair in skipped} == {("location", None)}
    assert len(skipped) == record.traj_len and not record.given_up
    assert record.ended_by == "max_traj_steps"


def test_the_papers_et_asks_first_too(open_chat, literal_weights, tmp_path):
    record = play(open_chat(weights=literal_weights, planner="outside.MugPlanner"), *["left"] * 9)
    assert Answer("left", "person") in [each.chosen.answer for each in record.consultations]
    assert record.answers_previewed == 0
    assert record.instance_id in viewer_html([tmp_path / "chat-001"], None, 1)


def test_leaving_takes_no_further_step_and_saves_once(open_chat, tmp_path):
    session = open_chat()
    task = first_task(session.menu())
    session.start_task(task)  # nothing happens in this one, so it is not kept
    session.start_task(task)
    session.live.step()
    session.start_task(task)  # at an open question
    session.live.step()
    session.live.reply(FETCH)
    session.live.reply("left")
    session.close()  # between steps
    session.close()
    records = [read_run(folder).records[0] for folder in sorted(tmp_path.iterdir())]
    outcomes = [(r.ended_by, r.traj_len, r.questions_consulted, r.error) for r in records]
    assert outcomes == [("person", 0, 1, 0), ("person", 1, 2, 0)]
    assert "The person ended" in viewer_html([tmp_path / "chat-001"], None, 1)


def test_only_the_chats_own_page_is_served(client):
    body = {"task": first_task(client.get("/menu").json)}
    assert client.get("/state", headers={"Host": "example.test"}).status_code == 400
    for origin in ("http://example.test", "http://localhost:1", "null"):
        assert client.post("/start", json=body, headers={"Origin": origin}).status_code == 403
    assert client.post("/start", data=json.dumps(body)).status_code == 415
    assert client.get("/state").json is None
    assert client.post("/start", json=body, headers={"Origin": "http://localhost"}).json["token"]


def test_mistakes_are_explained(client):
    menu = client.get("/menu").json
    room, token = (
        min(menu["rooms"]),
        client.post("/start", json={"task": first_task(menu)}).json["token"],
    )
    mistakes = [
        ("/start", {"task": "x"}, "no task 'x'"),
        ("/start", {"room": "x", "instruction": "go"}, "no room 'x'"),
        ("/start", {"room": room, "instruction": " "}, "instruction is empty"),
        ("/start", {"room": room, "instruction": "a" * 501}, "length <= 500"),
        ("/step", {"token": "old"}, "another has begun"),
        ("/step", [], "Expected `object`"),
        ("/answer", {"token": token, "text": "left"}, "no question open"),
    ]
    for path, body, message in mistakes:
        response = client.post(path, json=body)
        assert (response.status_code, message in response.text) == (400, True), response.text
    assert client.get(f"/frames/{token}/99").status_code == 404
    assert client.get("/state").json["token"] == token


def test_stopping_the_command_saves_the_open_conversation(data, weights, tmp_path):
    flags = ["--data", data, "--preset", "tiny", "--weights", weights, "--port", 0]
    flags += ["--out", tmp_path, "--plan-doubt", -1, "--action-threshold", 0]
    command = [sys.executable, "-m", "elba_pl", "chat", *map(str, flags), "--object-threshold=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as chat:
        try:
            lines = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in chat.stderr)
            address = next(filter(None, lines))[0]

            def call(path, **body):
                sent = json.dumps(body).encode() if body else None
                request = Request(address + path, sent, {"Content-Type": "application/json"})
                return json.load(build_opener(ProxyHandler({})).open(request))

            token = call("/start", task=first_task(call("/menu")))["token"]
            assert call("/step", token=token)["question"]["kind"] == "plan"
            chat.send_signal(signal.SIGTERM)
            assert chat.wait(120) == 0
        finally:
            chat.kill()
    assert read_run(tmp_path / "chat-001").records[0].ended_by == "person"
