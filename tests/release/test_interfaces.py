"""Programs that a user of the release could have written, one or more for each interface."""

import json
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import gymnasium
import numpy as np
import outside
import pytest
from tiny import PAPERS

import elba_pl
from elba_pl.agent.confusion import ConfusionMeasure
from elba_pl.agent.timing import AskingPolicy
from elba_pl.contracts.agent import Agent, Consultation, Fault
from elba_pl.contracts.plans import Interaction
from elba_pl.contracts.questioner import Planner, QuestionGenerator
from elba_pl.contracts.questions import Candidate
from elba_pl.contracts.records import EpisodeRecord
from elba_pl.contracts.scene import Answerer
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.learning.belief import Belief
from elba_pl.oracle.commander import GoalScene
from elba_pl.teach.pose import Pose
from elba_pl.twin import ACTIONS, OBJECT_CLASSES, Simulator

pytestmark = pytest.mark.slow

STEPS = 6
both_actioners = pytest.mark.parametrize("bundle", PAPERS)


@pytest.fixture
def run(request, data, tmp_path_factory):
    """Return a function that plays three short episodes, and gives their records."""

    def play(bundle=None, **settings):
        if bundle:
            # A fixed plan, and no limits on asking, leave nothing to the barely trained weights.
            free = {"planner": Fetch(), "budget": None, "gap": 1, "repeat": True, "qa": "oracle"}
            weights = request.getfixturevalue(bundle)
            settings = {"preset": "tiny", "weights": weights} | free | settings
        out = tmp_path_factory.mktemp("run")
        result = elba_pl.evaluate(data=data, out=out, limit=3, max_traj_steps=STEPS, **settings)
        assert not result.broken, [episode.error_message for episode in result.episodes]
        assert [type(episode) for episode in result.episodes] == [EpisodeRecord] * 3
        return result.episodes

    return play


def consultations(episodes):
    found = [consultation for episode in episodes for consultation in episode.consultations]
    assert found
    return found


class Fetch(Planner):
    def __init__(self, thing="mug"):
        self.thing = thing
        self.briefings = []

    def plan(self, briefings):
        self.briefings += briefings
        plan = (f"find {self.thing}", f"pickup {self.thing}", f"place {self.thing} in sink")
        return [plan] * len(briefings)


class Doubtful(Fetch):
    def __init__(self, level):
        super().__init__()
        self.level = level

    def doubt(self, briefing):
        assert isinstance(briefing, Briefing)
        return self.level


class Echo(Answerer):
    def answer(self, question, scene):
        return elba_pl.Answer(f"You asked about the {question.kind}.", "person")


class Margin(ConfusionMeasure):
    def __init__(self, threshold, falls=True):
        self.threshold, self.falls = threshold, falls

    def measure(self, belief):
        assert isinstance(belief, Belief)
        actions, objects = belief.logits()
        assert actions.shape == (len(belief.hidden), len(ACTIONS))
        assert objects.shape == (len(belief.hidden), len(OBJECT_CLASSES))
        assert belief.heads(belief.hidden, belief.context)[0].equal(actions)
        top = actions.softmax(-1).topk(2).values
        return [{"margin": margin} for margin in (top[:, 0] - top[:, 1]).tolist()]

    def is_high(self, confusion):
        return confusion["margin"] < self.threshold

    def has_fallen(self, before, after):
        assert before.keys() == after.keys() == {"margin"}
        return self.falls


@both_actioners
@pytest.mark.parametrize("falls", [True, False])
def test_a_confusion_measure_decides_what_is_kept(run, bundle, falls):
    episodes = run(bundle, confusion=Margin(2, falls), answerer=Echo, keep="fell")
    for consultation in consultations(episodes):
        assert consultation.confusion_before.keys() == {"margin"}
        assert consultation.kept == falls
    assert all(episode.confusion_trace.keys() == {"margin"} for episode in episodes)


@both_actioners
def test_a_confusion_measure_that_is_never_high_asks_nothing(run, bundle):
    episodes = run(bundle, confusion={"class_path": Margin, "init_args": {"threshold": -1}})
    assert not any(episode.consultations for episode in episodes)


class AtSteps(AskingPolicy):
    def __init__(self, steps, keeps):
        self.steps, self.keeps = steps, keeps
        self.episode_ids = set()

    def should_ask(self, episode_id, step, is_confused):
        self.episode_ids.add(episode_id)
        return step in self.steps

    def should_keep(self, confusion_fell):
        return self.keeps


@both_actioners
@pytest.mark.parametrize("keeps", [True, False])
def test_a_policy_decides_when_to_ask_and_what_to_keep(run, bundle, keeps):
    policy = AtSteps((0, 2, 3), keeps)
    episodes = run(bundle, policy=policy, answerer=Echo, keep="fell")
    for episode in episodes:
        reached = [step for step in policy.steps if step < len(episode.pred_actions)]
        assert [consultation.step for consultation in episode.consultations] == reached
    assert {consultation.kept for consultation in consultations(episodes)} == {keeps}
    assert policy.episode_ids == {episode.instance_id for episode in episodes}


@both_actioners
def test_a_planner_decides_what_the_questions_are_about(run, bundle):
    planner = Fetch("tomato")
    episodes = run(bundle, planner=planner, ask="start", answerer=Echo)
    for consultation in consultations(episodes):
        subjects = {candidate.question.object for candidate in consultation.candidates}
        assert "Tomato" in subjects
        assert subjects <= {"Tomato", "Sink", None}
    assert {b.episode_id for b in planner.briefings} == {e.instance_id for e in episodes}
    for briefing in planner.briefings:
        assert isinstance(briefing, Briefing)
        assert {type(utterance) for utterance in briefing.dialogue} == {Utterance}
        assert len(briefing.targets) == len(briefing.actions)
        assert briefing.missing == frozenset()


@pytest.mark.parametrize(
    ("planner", "asks"), [(Doubtful(0.0), False), (Doubtful(0.5), True), (Fetch(), True)]
)
def test_a_planners_doubt_decides_whether_the_commander_is_asked(run, planner, asks):
    episodes = run("weights", planner=planner, answerer="commander", confusion=Margin(-1))
    for episode in episodes:
        at_start = [c.chosen.question.kind for c in episode.consultations if c.step == 0]
        assert at_start == ["plan"] * asks


class Parrot(QuestionGenerator):
    def generate(self, requests):
        assert all(isinstance(briefing, Briefing) for briefing, _ in requests)
        return [f"{briefing.episode_id}: is it {answer}?" for briefing, answer in requests]


@both_actioners
def test_a_generator_words_the_questions(run, bundle):
    episodes = run(bundle, generator=Parrot, qa="generated", fit_filter=False, ask="start")
    for episode in episodes:
        (consultation,) = episode.consultations
        question, answer = consultation.chosen.question, consultation.chosen.answer
        assert question.text == f"{episode.instance_id}: is it {answer.text}?"
        assert (question.kind, answer.source) == ("generated", "planner")


class Surveyor(Answerer):
    def answer(self, question, scene):
        assert isinstance(question, elba_pl.Question)
        assert not any(hasattr(scene, name) for name in ("reference", "done", "is_met"))
        assert isinstance(scene.pose, Pose)
        assert scene.pose.cell in scene.walkable
        pixels = scene.portrait(next(obj for obj in scene.objects if obj["pickupable"]))
        assert (pixels.dtype, pixels.shape[1:]) == (np.uint8, (3,))
        full = elba_pl.SceneAnswerer().answer(question, scene)
        return elba_pl.Answer(f"Well. {full.text if full else 'No idea.'}", "person")


@both_actioners
def test_an_answerer_gives_the_answers(run, bundle):
    episodes = run(bundle, answerer=Surveyor, ask="always", choice="random")
    answers = [consultation.chosen.answer for consultation in consultations(episodes)]
    given = [answer for answer in answers if answer.source != "planner"]
    assert given
    assert all(answer.source == "person" and answer.text.startswith("Well. ") for answer in given)


class Boss(Answerer):
    knows_goal = True

    def answer(self, question, scene):
        assert isinstance(scene, GoalScene)
        if question.kind != "plan":
            return None
        assert (list(scene.done), scene.is_met) == ([], False)
        assert {type(deed) for deed in scene.reference} == {Interaction}
        action, target = first = scene.reference[0]
        assert (first.action, first.target) == (action, target)
        assert isinstance(action, elba_pl.Action) and target in OBJECT_CLASSES
        return elba_pl.Answer("Pick up the apple. That is all.", "commander")


def test_an_answerer_that_knows_the_goal_changes_the_plan(run):
    for episode in run("weights", answerer=Boss, ask="always", planner=outside.Obedient):
        first, second, *_ = episode.consultations
        assert (first.chosen.question.kind, first.chosen.answer.source) == ("plan", "commander")
        assert second.candidates[0].question.object == "Apple"


class Spinner(elba_pl.SilentAgent):
    def __init__(self):
        self.briefings, self.views = [], []

    def begin(self, briefings):
        self.briefings += briefings.values()

    def act(self, frames):
        self.views.append(frames)
        return {slot: elba_pl.Move(elba_pl.Action.TURN_LEFT) for slot in frames}


@pytest.mark.parametrize("frame_size", [None, 48])
def test_an_agent_sees_rgb_frames_and_moves(run, frame_size):
    agent = Spinner()
    if frame_size:
        agent.frame_size = frame_size
    for episode in run(agent=agent):
        assert episode.pred_actions == [("Turn Left", None)] * STEPS
        assert episode.ended_by == "max_traj_steps"
    shape = (frame_size or 64, frame_size or 64, 3)
    assert len(agent.views) == STEPS
    for frames in agent.views:
        assert isinstance(frames, dict) and len(frames) == 3
        for slot, frame in frames.items():
            assert (type(slot), type(frame)) == (int, np.ndarray)
            assert (frame.shape, frame.dtype) == (shape, np.uint8)
    assert [b.frames.shape for b in agent.briefings] == [
        (len(b.actions), *shape) for b in agent.briefings
    ]


class Curious(Agent):
    """Asks, clicks, and breaks down."""

    question = elba_pl.Question("location", "Where is the mug?", "Mug")

    def __init__(self):
        self.answers = {}

    def begin(self, briefings):
        self.answers |= dict.fromkeys(briefings)

    def act(self, frames):
        inquiry = elba_pl.Inquiry((self.question,), preview=False)
        return {slot: Fault("Tired.") if self.answers[slot] else inquiry for slot in frames}

    def resume(self, answers):
        self.answers |= {slot: answer for slot, (answer,) in answers.items()}
        return dict.fromkeys(answers, elba_pl.Move("Pickup", point=(0.25, 0.75)))

    def trace(self, slot):
        return {"curiosity": [0.5]}

    def end(self, slot):
        pair = Candidate(self.question, self.answers.pop(slot))
        return [Consultation(0, {"curiosity": 0.5}, [pair], chosen=pair, kept=True)]


def test_an_agent_asks_and_leaves_a_trace(run):
    for episode in run(agent=Curious, answerer=Echo):
        assert episode.pred_actions == [("Pickup", (0.75, 0.25))]
        assert (episode.ended_by, episode.error, episode.error_message) == ("error", 1, "Tired.")
        assert (episode.questions_consulted, episode.questions_kept) == (1, 1)
        assert episode.consultations[0].chosen.answer.text == "You asked about the location."
        assert episode.confusion_trace == {"curiosity": [0.5]}


def test_the_twin_is_a_gymnasium_environment(data):
    env = gymnasium.make("elba_pl.twin:ELBA/Twin-v0", data=data, expert=True)
    observation, info = env.reset(options={"instance_id": env.unwrapped.instance_ids[0]})
    assert observation.keys() >= {"frame", "dialogue"}
    assert info.keys() >= {"instance_id", "past_actions", "past_frames"}
    terminated = truncated = False
    while not (terminated or truncated):
        _, reward, terminated, truncated, info = env.step(info["expert_action"])
    assert (reward, info["record"]["ended_by"]) == (1, "stop")


def test_the_twin_is_a_simulator(data):
    room = Simulator(data)
    other = room.fork()
    assert other.step("Turn Right")
    assert other.pose.yaw == (room.pose.yaw + 90) % 360
    frame, mask = room.render(32)
    assert (frame.shape, mask.shape) == ((32, 32, 3), (32, 32))
    progress = room.progress()
    assert not progress.success and progress.satisfied < progress.total


def test_the_server_keeps_its_routes(weights):
    flags = ["--preset", "tiny", "--weights", weights, "--host", "127.0.0.1", "--port", "0"]
    command = [sys.executable, "-m", "elba_pl", "serve", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in server.stderr)
            port = int(next(filter(None, addresses))[1])

            def call(method, route):
                with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                    connection.request(method, route)
                    response = connection.getresponse()
                    return response.status, response.read().decode()

            for route in ("/", "/ping", "/test"):
                status, body = call("GET", route)
                assert status == 200
                assert json.loads(body) == {"action": "Look Up", "obj_relative_coord": [0.1, 0.2]}
            # An empty request is refused by its own route, which names what it lacks.
            needs = {"/start_new_edh_instance": "edh_instance", "/get_next_action": "img"}
            for route, field in needs.items():
                status, body = call("POST", route)
                assert status == 400 and field in body
        finally:
            server.kill()


@pytest.mark.parametrize(
    "settings",
    [
        {"answerer": "goal", "budget": 3},
        {"answerer": "goal", "wrong_answers": 0.5},
        {"answerer": "goal", "ask": "gradient"},
        {"answerer": Echo},
        {"confusion": outside.Margin(0.3)},
        {"policy": AtSteps((0,), True), "answerer": "goal", "budget": 3},
    ],
    ids=lambda settings: " ".join(settings),
)
def test_the_default_agent_takes_what_the_manual_gave_it(run, settings):
    assert all(episode.pursued for episode in run(**settings))
