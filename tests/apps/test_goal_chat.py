"""Whole conversations with the agent that follows goals, on the shipped weights."""

import tarfile
import threading

import pytest
from browser import page  # noqa: F401
from paths import TESTS
from playwright.sync_api import expect
from werkzeug.serving import make_server

from elba_pl.agents import eval_config
from elba_pl.apps.chat.live_episode import LiveEpisode
from elba_pl.apps.chat.server import create_app
from elba_pl.apps.chat.session import ChatSession, _natural_order
from elba_pl.cli.main import main
from elba_pl.cli.talk_commands import _PERSON
from elba_pl.language.checklist import Checklist
from elba_pl.language.questions import DIRECTION
from elba_pl.report.run import read_run
from elba_pl.teach.tasks import Component, Task

# ruff: noqa: F811  (`page` is imported, and then asked for)
pytestmark = pytest.mark.slow
BATHROOM, KITCHEN = "Seen bathroom 0", "Seen kitchen 0"


@pytest.fixture
def open_chat(data, tmp_path):
    fixed = {"data": data, "out": tmp_path / "chats", "split": "valid_seen", "answerer": _PERSON}
    return lambda **settings: ChatSession(eval_config(fixed | settings))


def rest(live):
    """Let it work until it asks or waits, skipping questions about where things are."""
    while not (live.record or live.is_waiting):
        if live.question and live.question.kind != "location":
            return
        live.reply(None) if live.question else live.step()


class Page:
    """Makes the page's requests."""

    def __init__(self, session, **start):
        self.client = create_app(session, threading.Lock()).test_client()
        self.state = self.client.post("/start", json=start).json

    def post(self, path, text=None):
        response = self.client.post(path, json={"token": self.state["token"], "text": text})
        self.state = self.client.get("/state").json
        return response

    def rest(self):
        while not (self.state["end"] or self.state["waiting"]):
            self.post("/answer" if self.state["question"] else "/step")

    def lines(self, kind):
        return [line["text"] for line in self.state["log"] if line["kind"] == kind]


def test_a_skipped_question_is_not_asked_again_and_thanks_end_no_task(open_chat):
    session = open_chat(ask="always")
    page = Page(session, task=session.menu()["rooms"][KITCHEN][0]["id"])
    for _ in range(3):
        page.post("/step")
        assert page.post("/answer").status_code == 200
    assert len(set(page.lines("question"))) == 3
    page.post("/say", "Thanks!")
    assert not (page.state["end"] or page.state["waiting"])
    page.post("/say", "Stop.")
    page.post("/say", "ok good")
    assert page.state["waiting"] and not page.state["end"]
    before = page.state
    assert page.post("/say", "  ").status_code == 400 and page.state == before


def test_the_cloth_is_washed_where_there_is_a_faucet(open_chat):
    page = Page(open_chat(), room=BATHROOM, instruction="wash the cloth")
    page.rest()
    assert page.lines("reply")[-1] == "Done: wash the cloth."
    assert not any("bathtub" in line for line in page.lines("action"))


def test_a_remark_says_which_one_the_next_sentence_means(open_chat):
    text = "There is a mug in the sink. Put it in the fridge."
    page = Page(open_chat(), room=KITCHEN, instruction=text)
    assert page.state["understood"] == ["put the mug that is in the sink in the fridge"]


@pytest.mark.parametrize(
    ("messages", "understood"),
    [
        (["grab a cup", "not that one"], ["pick up the other cup"]),
        (
            ["open the fridge", "the mug is on the counter", "put it in the sink"],
            ["put the mug in the sink"],
        ),
        (["throw the lettuce out of the window"], []),
        (["you'll need the knife, it's in one of the cupboards"], ["pick up the knife"]),
    ],
)
def test_it_promises_only_what_was_meant(open_chat, messages, understood):
    page = Page(open_chat(), room=KITCHEN, instruction=messages[0])
    for text in messages[1:]:
        page.rest()
        page.post("/say", text)
    assert page.state["understood"] == understood


def test_what_was_not_understood_is_saved_and_a_failed_save_can_be_tried_again(open_chat, tmp_path):
    session, folder = open_chat(), tmp_path / "chats"
    page = Page(session, room=KITCHEN, instruction="asdf qwerty")
    folder.rmdir()
    with pytest.raises(OSError):
        session.close()  # as on SIGTERM
    end = page.client.get("/state").json["end"]
    assert not end["folder"] and "No such file" in end["error"]
    folder.mkdir()
    page.post("/end")
    assert not page.state["end"]["error"]
    assert read_run(folder / "chat-001").records[0].ended_by == "person"


def test_an_answer_is_carried_out_and_done_ends_the_task(open_chat, tmp_path):
    session = open_chat(ask="always", choice="script")
    session.start_task(session.menu()["rooms"][BATHROOM][0]["id"])
    live = session.live
    assert live.setting.task == "part of “clean all cloth”"
    live.step()
    live.reply("Put the soap bottle on the toilet. That is all.")
    assert session.state()["understood"] == ["put the soap bottle on the toilet"]
    rest(live)
    done = [line.text for line in live.log if line.kind == "action"]
    assert "put the soap bottle on the toilet" in done and "picked up the soap bottle" in done
    session.save_if_over()
    (record,) = read_run(tmp_path / "chats/chat-001").records
    assert record.ended_by == "stop"
    assert record.consultations[0].chosen.answer.text.startswith("Put the soap bottle")


def test_an_agent_that_may_not_ask_still_listens(open_chat):
    session = open_chat(ask="never")
    session.start_typed(KITCHEN, "asdf qwerty")
    live = session.live
    assert live.is_waiting and [line.text for line in live.log] == ["I did not understand."]
    live.say("open the fridge")
    rest(live)
    live.say("thanks")
    assert not (session.state()["exchanges"] or live.record)
    assert live.log[-3].text == "Done: open the fridge."


def test_a_person_corrects_it_in_the_page_and_finds_each_conversation_again(
    page, open_chat, tmp_path
):
    session = open_chat()
    session.start_typed(BATHROOM, "pick up the candle")
    session.live.step()
    session.close()
    server = make_server("127.0.0.1", 0, create_app(session, threading.Lock()), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    page.goto(f"http://127.0.0.1:{server.port}")
    page.get_by_text("New conversation").click()
    page.get_by_label("Room", exact=True).select_option(KITCHEN)
    expect(page.locator(".places")).to_contain_text("tomato")
    layers = page.locator(".map").locator(".spot, .name").evaluate_all("e => e.map(e => e.tagName)")
    assert layers == sorted(layers) and {*layers} == {"path", "text"}  # names lie over markers
    assert page.evaluate("roomName('FloorPlan211_physics')") == "Living room 211"
    search = [{"text": f"{verb} the drawer"} for verb in ["opened", "closed"] * 2 + ["opened"]]
    assert page.evaluate("actionsText", search) == "looked in the drawer ×2 · opened the drawer"
    page.evaluate("$('speed').selectedOptions[0].value = 1e6")  # so that it waits for this test
    page.get_by_label("Type an instruction").fill("slice the tomato")
    page.keyboard.press("Enter")
    expect(page.locator("#understood")).to_contain_text("slice the tomato")
    page.get_by_text("Pause").click()
    page.reload()
    expect(page.locator("#doing")).to_have_text("Paused.")
    field = page.get_by_label("Your answer or message")
    field.fill("  ")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_be_hidden()
    page.evaluate("$('answer').value = 'a'.repeat(501); answer($('answer').value)")
    expect(page.locator("#error")).to_be_visible()
    expect(field).to_have_value("a" * 501)
    page.get_by_label("Your answer or message").fill("no, don't slice the tomato!")
    page.keyboard.press("Enter")
    expect(page.locator(".said.Agent").last).to_contain_text("I will leave the tomato alone.")
    page.get_by_label("Your answer or message").fill("open the fridge")
    page.keyboard.press("Enter")
    page.get_by_label("Speed").select_option("fast")
    page.get_by_text("Resume").click()
    expect(page.locator(".actions")).to_have_text("opened the fridge", timeout=60_000)
    (tmp_path / "chats").rename(tmp_path / "away")
    assert page.request.post(f"{page.url}end", data={"token": session.token}).status == 500
    page.reload()
    expect(page.locator("#end")).to_contain_text("Not saved")
    (tmp_path / "away").rename(tmp_path / "chats")
    page.get_by_text("Try again").click()
    expect(page.locator("#end")).to_contain_text("Saved as")
    page.reload()
    expect(page.locator("#end")).to_contain_text("The person ended the conversation.")
    server.shutdown()

    assert main(["report", str(tmp_path / "chats"), "--out", str(tmp_path / "report")]) == 0
    page.goto((tmp_path / "report/index.html").as_uri())
    conversations = page.locator(".elba nav button")
    expect(conversations).to_contain_text(["pick up the candle", "slice the tomato"])
    conversations.last.click()
    expect(page.locator(".said.Person").first).to_contain_text("no, don't slice the tomato!")


def test_chats_that_the_first_release_stored_are_listed(tmp_path, monkeypatch):
    for name in ("1.tar.xz", "chats-1.tar.xz"):
        with tarfile.open(TESTS / "formats" / name) as archive:
            archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    assert main(["report", "chats", "--data", "data", "--out", "report"]) == 0
    html = (tmp_path / "report/index.html").read_text()
    assert "2 of 2 conversations are shown" in html and "1 EDH instance" not in html
    assert "Conversations: 2. With a goal to check: 1, of which 0 met it." in html


def test_what_a_person_reads_is_worded_truly():
    held = Component(conditions={"objectType": "Mug", "simbotLastParentReceptacle": None})
    assert Checklist(Task(0, "edh", {"mug": held})).lines == ["mug: still in hand"]
    assert LiveEpisode._worded(None, DIRECTION.question("Mug")).startswith(
        "I am looking for the mug."
    )
    assert sorted(["FloorPlan11", "FloorPlan2"], key=_natural_order)[0] == "FloorPlan2"
