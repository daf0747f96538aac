"""Training from TEACh's `images/`."""

import json
import shutil

import numpy as np
import pytest
from released import write_images
from tiny import flags_of

from elba_pl.cli.main import main
from elba_pl.corpus.corpus import Corpus, open_frames
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.images import read_frames
from elba_pl.training.bundle.bundle import Bundle


@pytest.fixture(scope="module")
def pictured(corpus, tmp_path_factory):
    root = shutil.copytree(corpus.folder.root, tmp_path_factory.mktemp("pictured") / "teach")
    write_images(corpus, root, 64)
    return Corpus(root)


def test_each_row_is_the_image_that_the_instance_names(pictured):
    cache = open_frames(pictured, "valid_seen", 32, "official")
    for instance in pictured.edh_instances("valid_seen"):
        names = instance.driver_image_history + instance.driver_images_future
        folder = pictured.folder.image_folder("valid_seen", instance.game_id)
        expected = read_frames([folder / name for name in names], 32)
        assert np.array_equal(cache.read(instance.game_id, 0, len(names) + 1)[:-1], expected)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "the frame is missing"),
        (lambda path: path.write_text("x"), "cannot identify"),
    ],
)
def test_a_bad_frame_is_an_error_even_after_caching(pictured, tmp_path, spoil, message):
    copy = Corpus(shutil.copytree(pictured.folder.root, tmp_path / "teach"))
    open_frames(copy, "valid_seen", 32, "official")
    spoil(path := sorted(copy.folder.root.glob("images/valid_seen/*/*"))[3])
    with pytest.raises(ElbaError, match=f"{path.name}: {message}.*--archives images"):
        open_frames(copy, "valid_seen", 32, "official")


def test_weights_remember_their_frames_and_warn_on_the_other_kind(
    pictured, data, literal_weights, tmp_path, capsys
):
    flags = [*flags_of("literal_weights"), "--data", str(pictured.folder.root)]
    assert main(["train", "actioner", *flags, "--out", str(tmp_path), "--frames", "official"]) == 0
    assert main(["train", "evaluator", *flags, "--out", str(tmp_path)]) == 0
    bundle = Bundle(tmp_path)
    assert [bundle.recipe(name).frames for name in ("actioner", "evaluator")] == ["official"] * 2
    assert bundle.weights_hash("actioner") != Bundle(literal_weights).weights_hash("actioner")
    silent = ["eval", "--preset=tiny", *flags[2:], "--ask", "never", "--limit", "1", "--weights"]
    assert main([*silent, str(literal_weights)]) == 0
    assert "Warning" not in capsys.readouterr().err
    assert main([*silent, str(tmp_path)]) == 0
    assert "trained on AI2-THOR's frames, and is shown frames of twin" in capsys.readouterr().err
    assert (
        main(
            [
                "train",
                "actioner",
                *flags_of("literal_weights"),
                "--data",
                str(data),
                "--frames",
                "official",
            ]
        )
        == 2
    )
    assert "no images/ for train" in capsys.readouterr().err
    assert main(["train", "actioner", "--preset=tiny", *flags[2:], "--frames=official"]) == 2
    assert "learns by playing in the twin" in capsys.readouterr().err


def test_a_bundle_from_before_a_setting_existed_is_the_same_training(
    data, literal_weights, tmp_path, capsys
):
    path = shutil.copytree(literal_weights, tmp_path / "old") / "actioner/config.json"
    recipe = json.loads(path.read_text())
    del recipe["arguments"]["config"]["model"]["quirks"], recipe["arguments"]["imported"]
    del recipe["twin_version"]
    path.write_text(json.dumps(recipe))
    flags = [*flags_of("literal_weights"), "--data", str(data), "--out", str(tmp_path / "old")]
    assert main(["train", "actioner", *flags]) == 0
    said = capsys.readouterr().err
    assert "trained already" in said and "trained on frames of twin version 1" in said
    (path.parent / "model.safetensors").unlink()  # as if it had been stopped
    assert main(["train", "actioner", *flags]) == 0
    assert Bundle(tmp_path / "old").has("actioner")
