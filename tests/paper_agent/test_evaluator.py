"""The Evaluator's two objectives, and the examples that a listening E.T. makes for it."""

import json

import pytest
import torch
from lightning import Trainer

import elba_pl
from elba_pl.cli.main import main
from elba_pl.paper_agent.evaluator.module import Choice, EvaluatorData, EvaluatorModule, gain_loss
from elba_pl.paper_agent.module_configs import EvaluatorConfig, ScorerConfig
from elba_pl.storage.errors import ElbaError

PAIRS = [("where is the mug?", "left"), ("which direction?", "right"), ("the mug?", "red")]
# In state n the pair n comes first, and the next one helps most.
CHOICES = [
    Choice.of(torch.eye(3)[n], PAIRS[n:] + PAIRS[:n], [0.0, 2.0, -1.0]) for n in range(len(PAIRS))
]


@pytest.mark.parametrize(("objective", "picked"), [("pairs", 0), ("gain", 1)])
def test_one_objective_picks_the_states_own_pair_and_the_other_the_one_that_helps(
    objective, picked
):
    torch.manual_seed(0)
    module = EvaluatorModule(EvaluatorConfig(objective, ScorerConfig("random", head_width=8)), 3)
    batch, optimiser = EvaluatorData.collate(CHOICES), torch.optim.Adam(module.parameters(), 0.01)
    for _ in range(60):
        optimiser.zero_grad()
        module.loss(batch).backward()
        optimiser.step()
    scores = module.network.embed_states(batch.hidden) @ module.network.embed_pairs(PAIRS).T
    assert scores.argmax(1).tolist() == [(n + picked) % 3 for n in range(3)]
    figures = {name: value.item() for name, (value, _) in module.eval().measure(batch).items()}
    assert (figures["gain"], figures["best_gain"]) == (2 * picked, 2)
    assert figures["random_gain"] == pytest.approx(1 / 3)
    assert (figures["rouge_l"] == 1) == bool(picked)


def test_the_gains_loss_minds_only_differences_between_real_rivals():
    gains = torch.tensor([[1.0, 3.0, 0.0], [0.0, 50.0, -50.0]])
    right = torch.tensor([[11.0, 13.0, -torch.inf], [0.0, 4.0, -4.0]])
    assert gain_loss(right, gains) == 0
    assert gain_loss(torch.tensor([[0.0, 0.0, -torch.inf]]), gains[:1]) == 1


def test_a_listener_weighs_templates_and_generated_questions_alike(data, weights):
    _, examples = elba_pl.build("evaluator", weights=weights, data=data, curve_episodes=0)
    choices = examples.examples("train")
    assert choices and all(len(each.gains) == len(each.pairs) > 1 for each in choices)
    assert all(len(set(each.gains)) > 1 for each in choices)
    templates = ("Where is the", "What does the", "Which direction", "What is the")
    assert {q.startswith(templates) for each in choices for q, _ in each.pairs} == {True, False}
    assert len({each.pairs[0][0] for each in choices}) > 3  # or `pairs` would learn only the first


def test_the_contrastive_loss_trains_on_a_listener_too(data, weights):
    settings = {"evaluator": {"objective": "pairs"}, "curve_episodes": 0, "start": "scratch"}
    module, examples = elba_pl.build("evaluator", weights=weights, data=data, **settings)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
    (trainer := Trainer(accelerator="cpu", max_steps=2, **quiet)).fit(module, datamodule=examples)
    assert trainer.callback_metrics["val/gain"] <= trainer.callback_metrics["val/best_gain"]


def test_gains_need_an_actioner_that_listens(data, literal_weights):
    with pytest.raises(ElbaError, match="The paper's E.T. needs pairs"):
        elba_pl.build("evaluator", preset="tiny", weights=literal_weights, data=data)


def test_it_is_assessed_by_the_gain_of_what_it_picks(data, weights, capsys):
    flags = ["--preset", "tiny", "--data", str(data), "--weights", str(weights)]
    assert main(["assess", "all", *flags, "--plan-samples", "2", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert list(figures) == ["planner", "generator", "filter", "evaluator"]
    found = figures["evaluator"]
    assert found["best_gain"] >= max(found["gain"], found["question_gain"])
    assert found["best_gain"] > found["random_gain"]
