"""Tokens, and the labelled sentences that the reader learns from."""

import json
import re
from pathlib import Path
from random import Random

import pytest
from lightning import Trainer

import elba_pl
from elba_pl.agents import eval_config
from elba_pl.assembly.models import open_models
from elba_pl.contracts.goals import GoalEntry, Reader, SentenceReading
from elba_pl.goal_agent.reader import alfred, grammar
from elba_pl.goal_agent.reader.accounting import left_out
from elba_pl.goal_agent.reader.alfred import score_on_alfred
from elba_pl.goal_agent.reader.commanders import key_of, labelled, renamed, written_sentences
from elba_pl.goal_agent.reader.grammar.sentences import draw_sentences
from elba_pl.goal_agent.reader.network import SentenceBatch
from elba_pl.language.tokens import split_sentences, tokenize
from elba_pl.storage.errors import ElbaError
from elba_pl.training.bundle.bundle import SHIPPED


@pytest.fixture
def alfred_folder(tmp_path):
    """Three made-up trials in ALFRED's layout, of which the second is held out."""
    texts = ["Warm an egg from the table and leave it on the table.", "Take the egg to a desk."]
    trial = {
        "task_type": "pick_heat_then_place_in_recep",
        "pddl_params": dict.fromkeys(["mrecep_target", "toggle_target"], "")
        | {"object_target": "Egg", "object_sliced": False, "parent_target": "Desk"},
        "turk_annotations": {"anns": [{"task_desc": text} for text in texts]},
    }
    for split, name in [("train", "trial"), ("train", "trial_6"), ("valid_seen", "trial")]:
        (folder := tmp_path / "json_2.1.0" / split / "task" / name).mkdir(parents=True)
        (folder / "traj_data.json").write_text(json.dumps(trial | {"task_id": name}))
    return tmp_path / "json_2.1.0"


def test_dots_within_a_sentence_do_not_end_it():
    assert split_sentences("Get the T.V. remote... now. Go!\n?") == [
        "Get the T.V. remote... now.",
        "Go!",
    ]


def test_no_word_of_the_grammar_is_taken_for_a_slip():
    text = " ".join(path.read_text() for path in Path(grammar.__file__).parent.glob("*.yaml"))
    words = set(re.findall(r"\b[a-z]+\b", text))
    assert [word for word in words if tokenize(word)[1].is_misspelt] == []


def test_the_grammar_is_seeded_and_wants_something_of_every_goal():
    sentences = draw_sentences(1500, Random(0))
    assert sentences[:50] == draw_sentences(50, Random(0))
    for sentence in sentences:
        goals = [mark for mark in sentence.marks.values() if mark.role == "goal"]
        assert all(mark.states or mark.place != "nowhere" for mark in goals), sentence
        assert not goals or sentence.facets["kind"] == "instruction", sentence
    assert len(SentenceBatch.of(sentences[:50]).facets) == 50


def test_a_commanders_sentence_takes_its_label_if_the_lexicon_finds_the_objects():
    marks = labelled("put 2 forks from the sink on a clean plate", "Fork*2>Plate Plate+clean").marks
    goals = {at: (m.place, m.number, m.states) for at, m in marks.items() if m.role == "goal"}
    assert goals == {3: (10, 2, ()), 10: ("nowhere", "one", ("clean",))}
    assert labelled("wash the thingy", "Mug+clean") is None
    assert key_of("Good job!") in Path(alfred.__file__).with_name("labels.txt").read_text()


def test_alfred_teaches_only_what_a_sentence_says(alfred_folder):
    trials = alfred.read_trials(alfred_folder, "train")
    said, unsaid = (
        next((s.tokens, m) for m in s.marks.values() if m.role == "goal")
        for s in alfred.task_sentences(trials)
    )
    assert (said[1].states, said[1].unsure, unsaid[1].unsure) == (("cooked",), (), ("cooked",))
    assert said[1].place == len(said[0]) - 2  # the second table, not the one that it comes from


def test_training_leaves_out_the_held_out_trials(alfred_folder):
    (trained,), (held_out,) = (alfred.read_trials(alfred_folder, s) for s in ("train", "held-out"))
    assert trained.task_id == "trial" != held_out.task_id


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Warm a cup and put it away.", "somewhere"),
        ("Warm a cup in the microwave.", "nowhere"),
        ("Warm a cup and put it back in the fridge.", None),  # the demonstration had a desk
    ],
)
def test_what_only_a_demonstration_shows_teaches_only_the_guess(alfred_folder, text, place):
    (trial,) = alfred.read_trials(alfred_folder, "train")
    trial.pddl_params.object_target, trial.turk_annotations.anns[0].task_desc = "Mug", text
    marks = [mark for each in alfred.task_sentences([trial]) for mark in each.marks.values()]
    found = [(m.meaning, m.place, m.shown, m.shown_place) for m in marks if m.role == "goal"]
    assert found == ([(None, place, "Mug", "Desk")] if place else [])


def test_a_damaged_trial_is_named(alfred_folder):
    (path := alfred_folder / "train/task/trial/traj_data.json").write_text("{}")
    with pytest.raises(ElbaError, match=re.escape(str(path))):
        alfred.read_trials(alfred_folder, "train")


def test_the_score_takes_surfaces_alike_and_needs_every_state(alfred_folder):
    class Fixed(Reader):
        def read(self, texts, topics=()):
            entries = [GoalEntry("Egg", 1, "Shelf", states) for states in (("cooked",), ())]
            return [SentenceReading("instruction", (entry,)) for entry in entries]

    assert score_on_alfred(Fixed(), alfred_folder, "valid_seen") == [True, False]


def test_a_bundle_without_a_reader_uses_the_shipped_one(tmp_path):
    (tmp_path / "belief").symlink_to(SHIPPED["cpu"].root / "belief")
    models = open_models(None, config := eval_config({"weights": tmp_path}))
    assert models.require(["reader"]) == {"reader": SHIPPED["cpu"].weights_hash("reader")}
    assert "reader from the reference" in models.description(config)["weights_origin"]
    assert models.reader().read(["yes"])[0].kind == "yes"


@pytest.mark.slow
@pytest.mark.parametrize("with_alfred", [False, True])
def test_it_trains_under_any_trainer(with_alfred, alfred_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module, data = elba_pl.build(
        "reader", preset="tiny-stream", alfred=alfred_folder if with_alfred else None
    )
    warnings = []
    monkeypatch.setattr("elba_pl.goal_agent.reader.module.log.warning", warnings.append)
    before = module.network.keys.weight.clone()
    trainer = Trainer(max_steps=4, logger=False, enable_checkpointing=False, accelerator="cpu")
    trainer.fit(module, datamodule=data)
    assert not module.network.keys.weight.equal(before)
    assert "test/exact" in trainer.test(module, datamodule=data)[0]
    assert module.hparams["with_alfred"] == with_alfred
    assert any("without ALFRED" in line for line in warnings) != with_alfred


def test_the_grammar_uses_only_the_directives_that_it_lists():
    folder = Path(grammar.__file__).parent
    used = {
        each for path in folder.glob("*.yaml") for each in re.findall(r"\$\w+", path.read_text())
    }
    assert used <= {*re.findall(r"\$\w+", grammar.sentences.__doc__)}


def test_every_written_sentence_fits_its_label():
    lines = (Path(alfred.__file__).parent / "written.txt").read_text().splitlines()
    assert len(written_sentences()) == len(lines) - 1


def test_a_renamed_sentence_has_other_objects_in_the_same_roles():
    sentence = labelled("put two forks on the sofa", "Fork*2>Sofa")
    copies = [renamed(sentence, Random(seed)) for seed in range(9)]
    assert all(each.tokens[3].is_plural and each.tokens[6].name for each in copies)
    assert len({each.tokens[3].name for each in copies}) > 3
    assert {each.tokens[4].text for each in copies} == {"on"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("thebowl", "the bowl"),
        ("knifeis inthe", "knife is in the"),
        ("carton baton", "carton baton"),
    ],
)
def test_words_that_were_run_together_are_parted(text, words):
    assert " ".join(token.text for token in tokenize(text)[1:]) == words


@pytest.mark.parametrize(
    ("text", "place", "missed"),
    [
        ("move the laptop to the bed, but shut the lid first", "Bed", ["shut the lid first"]),
        ("put the egg in the fridge and shut the door", "Fridge", []),
        ("one laptop on the bed and the other on the desk", "Bed", ["the other on the desk"]),
        ("move the laptop to the bed, but don't close it", "Bed", []),
    ],
)
def test_a_step_that_the_reading_lacks_is_found(text, place, missed):
    assert [*left_out(tokenize(text), [GoalEntry("Laptop", 1, place)])] == missed
