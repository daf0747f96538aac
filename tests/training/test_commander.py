"""Training the Commander's parser."""

from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from elba_pl.language.encoder import token_vectors
from elba_pl.learning.config import Schedule
from elba_pl.oracle.answerers.goal import tagger
from elba_pl.training.commander import module as questions
from elba_pl.training.commander.module import TaggerModule, train


@pytest.mark.slow
def test_the_commander_runs_what_was_trained(data, tmp_path, monkeypatch):
    train(data, tmp_path / "model.safetensors", steps=2)
    monkeypatch.setattr(tagger, "WEIGHTS", str(tmp_path / "model.safetensors"))
    members, vocabulary = tagger._model.__wrapped__()
    keys = {f"{at}.{name}" for at, weights in enumerate(members) for name in weights}
    assert keys == load_file(train.__defaults__[0]).keys() and "should" in vocabulary.known


def test_numpy_and_torch_tag_alike():
    _, vocabulary = tagger._model()
    module = TaggerModule(Schedule(), len(vocabulary.words)).eval()
    module.network.load_state_dict(load_file(tagger.WEIGHTS))
    text = "Should I put two tomato slices on the plate?"
    tokens = torch.tensor([[(*vocabulary.of(each), 0) for each in vocabulary.tokens(text)]])
    intent, ((_, words), *_) = tagger.tagged(text)
    vectors = torch.tensor(token_vectors([vocabulary.tokens(text)])[0])[None]
    intents, tags = module(torch.tensor([tagger.INTENTS.index("wanted")]), tokens, vectors)
    assert tagger.INTENTS[intents.argmax()] == intent == "wanted"
    assert [tagger.TAGS[at] for at in tags[0].argmax(0)[1:]] == [tag for _, tag in words]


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
