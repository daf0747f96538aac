"""Training the Commander's parser."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from elba_pl.language.encoder import read_weights
from elba_pl.learning.batches import IGNORED
from elba_pl.oracle.answerers.goal import tagger
from elba_pl.training.commander import examples as questions
from elba_pl.training.commander.module import Tagger, train


@pytest.mark.slow
def test_training_writes_what_ships(data, tmp_path):
    train(data, tmp_path / "commander.npz", steps=2)
    (words, trained), (_, shipped) = map(read_weights, (tmp_path / "commander.npz", tagger.WEIGHTS))
    assert {k: v.shape for k, v in trained.items()} == {k: v.shape for k, v in shipped.items()}
    assert "should" in words


def test_numpy_and_torch_read_alike_and_store_the_same_changes():
    (known, weights), network = tagger._model(), Tagger().eval()
    state = {k: torch.tensor(weights[k.removeprefix("bert.")]) for k in network.state_dict()}
    network.load_state_dict(state)
    text = "Should I put two tomato slices on the plate?"
    tokens = tagger.tokens_of(text, known)
    (_, intent, ((_, words), *_)), *_ = tagger.tagged(text)
    none = [IGNORED] * len(tokens)
    example = questions.Example(tagger.Spelt.of(tokens), tagger.INTENTS.index(intent), none, none)
    intents, tags, _ = network(questions.QuestionData.collate([example]))
    assert tagger.INTENTS[intents.argmax()] == intent == "wanted"
    assert [tagger.TAGS[at] for at in tags[0].argmax(0)[1:]] == [tag for _, tag in words]
    changes = network.changes()
    for name, stored in read_weights(tagger.WEIGHTS)[1].items():
        again = changes[name] * changes.get(f"{name}.step", 1)
        np.testing.assert_allclose(again, stored, atol=1e-3, err_msg=name)


def test_a_label_finds_its_question_whatever_the_case_and_marks(monkeypatch):
    def said(text, act):
        acts = SimpleNamespace(das=[act, "", ""])
        return SimpleNamespace(
            is_utterance=True, speaker="Driver", utterance=text, da_metadata=acts
        )

    events = [said("Where is the KNIFE??", ""), said("it is red now", "Acknowledge")]
    events.append(said("is this mauve enough", "Confirm"))
    monkeypatch.setattr(questions, "read_game", lambda _: SimpleNamespace(events=events))
    found = list(questions.driver_lines([None]))
    assert found == [("location", "where is the knife/obj ??"), ("chat", "it is red now")]
