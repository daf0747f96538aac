import pytest

from elba_pl.apps.checks.assess import Pair, assess_filter, filter_figures, judge_figures
from elba_pl.cli.main import main
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.models import PaperModels
from elba_pl.paper_agent.proposer import answer_fits


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("where is the mug?", "counter top"),
        ("Where's the mug", "open cabinet"),
        ("where are the tomatoes?", "bowl"),
        ("where should i put the remote?", "place remote control on sofa"),
        ("where should i put it?", "place mug in sink"),
        ("what should i do next?", "toggle off faucet"),
        ("what do i do with the bread?", "slice bread"),
        ("how do i cook the potato?", "place potato in microwave"),
        ("what do i slice the bread with?", "knife"),
        ("the mug or the cup?", "cup"),
    ],
)
def test_answers_of_the_kind_asked_for_fit(question, answer):
    assert answer_fits(question, answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How is the bowl on the self arranged?", "Place potato in bowl."),  # Appendix D
        ("where is the mug?", "mug"),
        ("where is the counter?", "find counter top"),
        ("where is the mug?", "pickup mug"),
        ("where is the mug?", "toaster"),
        ("where is the mug?", "close fridge"),
        ("where is the mug?", "place knife on counter top"),
        ("where is the teh teh", "sink"),
        ("what should i do first?", "tomato"),
        ("what do i do with the bread?", "slice tomato"),
        ("what colour is the mug?", "sink"),
        ("which knife?", "knife"),
        ("the mug or the cup?", "sink"),
        ("is that all?", "pickup tomato"),
        ("how many slices?", "slice bread"),
        ("", "mug"),
        ("where is the mug?", ""),
    ],
)
def test_other_answers_do_not(question, answer):
    assert not answer_fits(question, answer)


def test_the_figures_follow_the_filter_and_the_judge():
    scores = {"sink": 1.0, "fridge": -5.0, "mug": -4.0, "pickup mug": -9.0, "knife": -9.0}
    pairs = [Pair("where is the mug?", answer) for answer in scores]
    assert filter_figures(pairs, lambda some: [scores[p.answer] for p in some]) == pytest.approx(
        {
            "distinct pairs": 5,
            "share kept": 0.4,
            "judged well-formed, before": 0.2,
            "judged well-formed, after": 0.5,
            "judged well-formed, of those dropped": 0,
            "AUC, kept over dropped": 5 / 6,
        }
    )


def test_the_control_tells_a_seeing_judge_from_a_blind_one(corpus):
    real = {(each.question, each.answer) for each in corpus.exchanges("train")}
    seeing = judge_figures(corpus, "train", lambda pairs: [9.0 * (p in real) for p in pairs])
    blind = judge_figures(corpus, "train", lambda pairs: [0.0] * len(pairs))
    key = "AUC, players' pairs over shuffled"
    assert seeing[key] > 0.9
    assert blind[key] == 0.5


@pytest.mark.slow
def test_the_tiny_preset_is_assessed_without_a_download(corpus, data, tmp_path):
    flags = ["--preset", "tiny", "--data", str(data), "--out", str(tmp_path)]
    assert main(["train", "generator", *flags]) == 0
    config = PaperConfig(data=data, preset="tiny", weights=tmp_path, split="valid_seen")
    figures = assess_filter(config, corpus, PaperModels(corpus, config))
    assert figures["distinct pairs"] > 0
    assert 0 <= figures["share kept"] <= 1
