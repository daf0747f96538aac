"""The priced protocol: what is charged, how it is scored, and that any agent can be under it."""

import json

import gymnasium
import pytest
import yaml
from paths import CHECKOUT

import elba_pl
from elba_pl.agents import eval_config, train_config
from elba_pl.cli.main import main
from elba_pl.contracts.agent import Inquiry
from elba_pl.contracts.questions import Answer, Question
from elba_pl.report.privileges import departures
from elba_pl.rollout.questions import MOST_NOT_UNDERSTOOD, QuestionLog
from elba_pl.twin import ASK

ANSWERS = {
    "short": Answer("Yes.", "commander", 1),
    "long": Answer("Slice it.", "commander", 4),
    "unclear": Answer("What?", "commander", understood=False),
    "unanswered": None,
}


def put(log, *texts, preview=False):
    inquiry = Inquiry(tuple(Question("free", text, None) for text in texts), preview)
    return log.put(inquiry, 0, lambda questions: [ANSWERS[each.text] for each in questions])


def test_all_that_is_revealed_is_charged_and_nothing_else():
    log = QuestionLog(budget=3)
    put(log, "long", preview=True)
    answers = put(log, "short", "unclear", "unanswered", "long", "long")
    assert answers[-2:] == [ANSWERS["long"], None]
    assert (log.cost, log.consulted, log.not_understood, log.previewed) == (10, 3, 1, 1)


def test_questions_that_are_not_understood_are_bounded():
    log = QuestionLog(budget=None)
    answers = put(log, *["unclear"] * (MOST_NOT_UNDERSTOOD + 1), "short")
    assert answers[-2:] == [None, None] and all(answers[:-2])
    assert (log.cost, log.consulted, log.not_understood) == (0, 0, MOST_NOT_UNDERSTOOD)
    assert log.left == 0  # so that both agents stop asking


def test_a_price_lifts_only_the_presets_budget():
    given = ({}, {"price": 0.03}, {"price": 0.03, "budget": 2})
    assert [eval_config(each).budget for each in given] == [5, None, 2]


@pytest.mark.parametrize(
    ("changes", "truth", "expected"),
    [
        ({}, [], []),
        ({"benchmark": "live", "answerer": "scene"}, [], []),
        ({"price": None}, [], ["no --price"]),
        ({"price": 0.01, "limit": 9}, [], ["--price 0.01", "--limit 9"]),
        ({"budget": 3}, ["the scene, through answers"], ["--budget 3"]),
        ({"answerer": "commander"}, ["the scene, through answers"], ["--answerer commander"]),
        ({"split": "train"}, ["the goal"], ["--split train", "given the goal"]),
    ],
)
def test_a_result_says_how_it_departs_from_the_protocol(changes, truth, expected):
    settings = {"price": 0.03, "answerer": "goal", "benchmark": "edh", "split": "divided_val_seen"}
    settings |= {"max_traj_steps": 1000, "max_api_fails": 30} | changes
    assert (
        departures({"settings": settings, "ground_truth": truth, "data_kind": "real"}) == expected
    )


QUESTIONS = ("Blorp zzz?", "What should I do next?", "Am I done?")


class Texter(elba_pl.TextAgent):
    frame_size = None

    async def run(self, episode):
        assert (episode.budget, episode.price) == (None, 0.03)
        for question in QUESTIONS:
            assert await episode.ask(question)


class Perceiver(elba_pl.SilentAgent):
    perceives = True

    def begin(self, briefings):
        pass

    def act(self, views):
        assert all(view.percept.depth.any() and view.frame.any() for view in views.values())
        inquiry = Inquiry(tuple(Question("free", text, None) for text in QUESTIONS), True)
        return dict.fromkeys(views, inquiry)

    def resume(self, answers):
        return dict.fromkeys(answers, elba_pl.Move(elba_pl.Action.STOP))


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{"agent": Texter}, {"agent": Perceiver, "answerer": "goal"}])
def test_a_users_agent_pays_for_what_it_is_told(data, tmp_path, settings):
    result = elba_pl.evaluate(data=data, out=tmp_path, limit=2, price=0.03, **settings)
    assert not result.broken and result.net_success == pytest.approx(-0.03 * (4 + 1))
    asked = result.metrics["questions"]
    assert (asked["consulted"], asked["not_understood"], asked["cost"]) == (2, 1, 5)
    assert "−15.0" in str(result) and "not followed (--limit 2, synthetic games)" in str(result)
    assert any("depth" in each for each in result.metrics["provenance"]["ground_truth"])
    assert not result.metrics["protocol"]["followed"]


def test_the_papers_agent_takes_a_users_evaluator_and_pays_for_previews(
    data, stream_weights, tmp_path
):
    agent = {"preset": "tiny", "weights": stream_weights, "evaluator": "outside.Brief"}
    asking = {"planner": "outside.MugFetcher", "ask": "always", "ask_first": False, "qa": "oracle"}
    settings = {"data": data, "out": tmp_path, "limit": 1, "max_traj_steps": 2, "price": 0.01}
    result = elba_pl.evaluate(**agent, **asking, **settings)
    (record,) = result.episodes
    first = record.consultations[0]
    assert first.chosen.question == min(
        (c.question for c in first.candidates), key=lambda q: len(q.text)
    )
    assert record.cost == record.answers_previewed + record.questions_consulted > 0
    assert "evaluator" not in result.metrics["provenance"]["weights"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Twin", "Text", "Ask"])
def test_an_environments_return_is_the_net_success(data, name):
    env = gymnasium.make(f"elba_pl.twin:ELBA/{name}-v0", data=data, answerer="goal", price=0.03)
    actions = {
        "Twin": [*({"action": ASK, "question": text} for text in QUESTIONS * 2), {"action": 0}],
        "Text": [*QUESTIONS * 2, "stop"],
        "Ask": [1, *[0] * 20],
    }[name]
    (_, info), total = env.reset(seed=0), 0
    while "record" not in info:
        _, reward, *_, info = env.step(actions.pop(0))
        total += reward
    record = info["record"]
    assert record["cost"] == (4 if name == "Ask" else 10) and record["price"] == 0.03
    assert total == pytest.approx(record["success"] - 0.03 * record["cost"])


@pytest.mark.slow
def test_a_policy_sees_the_conversation_and_may_word_its_own_question(data, tmp_path):
    seen = []

    class Mine:
        def choose(self, contexts):
            seen.extend(contexts)
            return [
                ["Blorp zzz?", "What now?", *e.candidates, None][len(e.answers)] for e in contexts
            ]

    settings = {"answerer": "goal", "budget": 2, "limit": 1, "max_traj_steps": 2}
    (record,) = elba_pl.evaluate(data=data, out=tmp_path, policy=Mine, **settings).episodes
    asked = [each.chosen.question.text for each in record.consultations]
    assert asked[1:] == ["What now?", seen[2].candidates[0].text]
    assert [each.questions_left for each in seen[:3]] == [2, 2, 1] and record.consultations[1].kept
    assert seen[0].dialogue[0].text and seen[0].candidates[0] in seen[0].proposals.values()
    assert sum(weight for _, weight in seen[0].goals) == pytest.approx(1)


@pytest.mark.slow
def test_the_experiment_is_reported_by_net_success(data, goal_weights, tmp_path, capsys):
    design = yaml.safe_load((CHECKOUT / "experiments/priced.yaml").read_text())
    for row in (each for each in design["rows"].values() if "sweep" in each):
        row["sweep"] = {name: values[1:2] for name, values in row["sweep"].items()}  # one price
    (file := tmp_path / "priced.yaml").write_text(yaml.safe_dump(design, sort_keys=False))
    flags = [f"--data={data}", "--preset=tiny-stream", f"--weights={goal_weights}", "--limit=1"]
    out = tmp_path / "out"
    assert main(["experiment", str(file), *flags, "--max-traj-steps=2", f"--out={out}"]) == 0
    assert "Net gain" in (table := capsys.readouterr().out) and "given whether its guess" in table
    assert main(["report", str(out), "--episodes=0"]) == 0
    assert {"priced.csv", "cost.pdf"} <= {each.name for each in out.rglob("*.*")}


@pytest.mark.slow
def test_a_bundle_records_the_subclass_that_trained_it(data, tmp_path):
    class Doubled:
        def loss(self, batch):
            return 2 * super().loss(batch)

    module, examples = elba_pl.build("belief", preset="tiny-stream", data=data, subclass=Doubled)
    batch = examples.collate(examples.examples("divided_val_seen")[:2])
    assert module.eval().loss(batch) == 2 * super(Doubled, module).loss(batch)
    bundle = elba_pl.save(module, tmp_path / "mine")
    assert json.loads((bundle / "belief/config.json").read_text())["subclass"].endswith("Doubled")
    settings = {"data": data, "out": tmp_path / "run", "limit": 1, "max_traj_steps": 1}
    origin = elba_pl.evaluate(weights=bundle, ask="never", **settings).metrics["provenance"]
    assert "belief trained as" in origin["weights_origin"]


def test_the_goal_agent_has_no_evaluator_to_train():
    with pytest.raises(elba_pl.ElbaError, match="learns only these: belief, reader"):
        train_config({"preset": "cpu"}, module="evaluator")
