"""What TensorBoard is given."""

from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugin_util import markdown_to_safe_html
from tensorboard.plugins.hparams import metadata
from tiny import PAPERS, training

from elba_pl.paper_agent.generator.module import GeneratorModule
from elba_pl.training.board import board_logger, show_table
from elba_pl.training.bundle.bundle import Bundle
from elba_pl.training.training import Training


@pytest.fixture(params=PAPERS)
def root(request):
    return request.getfixturevalue(request.param)


def events(folder):
    return EventAccumulator(str(folder / "tensorboard")).Reload()


def text(folder, name):
    return events(folder).Tensors(f"samples/{name}/text_summary")[-1].tensor_proto.string_val[0]


@pytest.mark.parametrize(
    ("name", "curve"), [("actioner", "sr"), ("planner", "rouge_l"), ("generator", "rouge_l")]
)
def test_rouge_l_and_sr_come_first(root, name, curve):
    found = events(root / name)
    first = min(found.Tags()["scalars"] + found.Tags()["images"])
    points = [[(p.step, p.value) for p in found.Scalars(tag)] for tag in (first, f"val/{curve}")]
    assert first.startswith("1_training/") and points[0] == points[1] and len(points[0]) == 2


def test_there_are_plans_questions_and_frames(root):
    assert b"<th>Planner</th>" in text(root / "planner", "plans")
    assert b"pickup " in text(root / "planner", "plans")
    assert b"?</td></tr>" in text(root / "generator", "questions")
    picture = events(root / "actioner").Images("samples/episode")[-1].encoded_image_string
    assert np.asarray(Image.open(BytesIO(picture)))[:128, :128].std() > 5


def test_each_training_is_a_row_of_hyperparameters(root):
    found = events(root / "planner")
    content = found.PluginTagToContent(metadata.PLUGIN_NAME)
    assert list(content) == [metadata.SESSION_START_INFO_TAG]  # no fixed set of columns
    row = metadata.parse_session_start_info_plugin_data(*content.values())
    assert row.group_name == (root / "planner").as_posix()
    assert row.hparams["schedule.learning_rate"].number_value == 0.02
    assert "model.base" in row.hparams and "progress.width" not in row.hparams


def test_dialogue_is_shown_as_it_was_said(tmp_path):
    logger = board_logger(tmp_path / "planner", 0)
    rows = [["Dialogue"], ["<b>a</b> | *b*\n\n[c](d)"]]
    show_table(SimpleNamespace(loggers=[logger], global_step=1), "plans", rows)
    logger.finalize("success")
    shown = markdown_to_safe_html(text(tmp_path / "planner", "plans"))
    assert "<td>&lt;b&gt;a&lt;/b&gt; | *b* [c](d)</td>" in shown


@pytest.mark.slow
def test_a_resumed_training_has_each_point_once(corpus, tmp_path, monkeypatch):
    def fail(module, checkpoint):
        if module.global_step == 4:
            raise OSError("no space left")
        checkpoint["format_version"] = 1

    trainer = Training(corpus, training("weights"), Bundle(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(OSError, match="no space"):
        patch.setattr(GeneratorModule, "on_save_checkpoint", fail)
        trainer.train("generator")
    trainer.train("generator")
    assert [point.step for point in events(tmp_path / "generator").Scalars("val/loss")] == [1, 3]
