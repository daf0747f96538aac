"""Pretrained models without a network. The hub is a port of ours on which nothing listens."""

import socket
import time

import pytest
import transformers
from huggingface_hub import constants

from elba_pl.learning.config import RANDOM_BASE
from elba_pl.learning.pretrained import load_pretrained, load_tokenizer
from elba_pl.storage.errors import ElbaError


@pytest.fixture(autouse=True)
def no_hub(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("it waited to try again"))
        yield


def test_a_model_that_is_not_here_gets_one_line():
    with pytest.raises(ElbaError, match=r"^Cannot load .* some/model: .* Connect to .*model\.$"):
        load_tokenizer("some/model", "")


@pytest.fixture
def cached_model(tmp_path):
    """A model in the hub's cache, and its folder there."""
    root, commit = tmp_path / "models--some--model", "0" * 40
    (root / "refs").mkdir(parents=True)
    (root / "refs" / "main").write_text(commit)
    config = transformers.DistilBertConfig(vocab_size=4, dim=4, n_layers=1, n_heads=1, hidden_dim=4)
    saved = transformers.DistilBertModel(config)
    saved.save_pretrained(folder := root / "snapshots" / commit)
    return saved, folder


@pytest.mark.parametrize("by_folder", [False, True])
@pytest.mark.parametrize(
    ("name", "end"),
    [
        ("model.safetensors", b""),
        ("model.safetensors", b"\xff" * 40),
        ("config.json", b""),
        ("tokenizer.json", b""),
    ],
    ids=["cut", "nan", "config", "tokenizer"],
)
def test_a_damaged_file_of_a_model_is_named(cached_model, name, end, by_folder):
    _, folder = cached_model
    load_tokenizer(RANDOM_BASE, "$A [SEP]").save_pretrained(folder)
    (folder / name).write_bytes((folder / name).read_bytes()[:-40] + end)
    base = str(folder) if by_folder else "some/model"
    remedy = "name another model" if by_folder else "elba fetch models`"  # a folder is not deleted
    with pytest.raises(ElbaError, match=f"^{folder / name}: .*{remedy}.$"):
        load_pretrained(transformers.AutoModel, base)
        load_tokenizer(base, "")


def test_a_cached_model_needs_no_hub(cached_model):
    saved, folder = cached_model
    loaded = load_pretrained(transformers.AutoModel, "some/model")
    assert loaded.get_input_embeddings().weight.equal(saved.get_input_embeddings().weight)
    with pytest.raises(ElbaError, match="Cannot load"):  # not a tokeniser without any words
        load_tokenizer("some/model", "")
    tokenizer = load_tokenizer(RANDOM_BASE, "$A [SEP]")
    tokenizer.save_pretrained(folder)
    assert load_tokenizer("some/model", "").encode("red mug") == tokenizer.encode("red mug")
