"""TEACh's released E.T., through `elba import-et`, against the reference's recorded answers."""

import json
import os
import random
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from goldens import GOLDEN, golden
from released import backbone_tensors, write_weights
from safetensors.torch import load_file
from tiny import flags_of

import elba_pl
from elba_pl.cli.main import main
from elba_pl.contracts.agent import Fault, Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.timeline import Briefing, Utterance
from elba_pl.learning.pretrained import read_checkpoint
from elba_pl.paper_agent.actioner.et.inference import ETExecutor
from elba_pl.paper_agent.actioner.et.module import IGNORED, ActionerModule, Batch
from elba_pl.paper_agent.actioner.et.network import compress, imported_encoder, joint_mask
from elba_pl.paper_agent.actioner.et.released import _read_resnet, read_released
from elba_pl.paper_agent.actioner.et.vocabulary import (
    CHOICE_STEP_IDS,
    STEP_NAMES,
    step_id,
    tokenize,
)
from elba_pl.paper_agent.config import ExecutorConfig
from elba_pl.paper_agent.module_configs import Quirks
from elba_pl.perception.detector import DETECTOR_CLASSES, Detector, load_detector
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import OBJECT_CLASSES
from elba_pl.training.bundle.bundle import Bundle

CASES = golden("et_cases.json")
TENSORS = load_file(GOLDEN / "et_cases.safetensors")


def close(ours, name):
    torch.testing.assert_close(ours.view_as(TENSORS[name]), TENSORS[name], atol=1e-4, rtol=0)


def import_et(model, out, *flags):
    """The golden cases hold features, so they go in where the ResNet's would."""
    assert main(["import-et", str(model), "--out", str(out), *flags]) == 0
    module = Bundle(out).load("actioner", ActionerModule)
    network = module.network
    network.see = lambda features: (network.frame_stack(features), network.object_stack(features))
    return module


@pytest.fixture(scope="module")
def et(tmp_path_factory):
    return import_et(GOLDEN / "et_tiny", tmp_path_factory.mktemp("et"))


def briefing(dialogue, case="rollout", history=0):
    actions = tuple(STEP_NAMES[i] for i in TENSORS[f"{case}.actions"][:history])
    said = tuple(Utterance(*each, 0) for each in dialogue)
    return Briefing(case, said, actions, TENSORS[f"{case}.frames"][:history].numpy())


def words_of(et, dialogue):
    return et.actioner.start([briefing(dialogue)])[0].words


def test_words_masks_and_tables(et):
    for case in CASES["tokenization"]:
        assert tokenize(case["text"]) == case["tokens"][:-2]
        assert list(words_of(et, [("Driver", case["text"])])) == case["ids"]
    tables = (et.hparams["words"], STEP_NAMES, OBJECT_CLASSES, DETECTOR_CLASSES)
    assert (
        dict(zip(("word", "action", "object", "detector"), map(list, tables), strict=True))
        == CASES["vocab"]
    )
    assert torch.equal(joint_mask(3, 4, "cpu"), TENSORS["mask.allowed"].bool())
    close(compress(TENSORS["compress.input"]), "compress.output")


@pytest.mark.parametrize("case", ["single", "unknown_words"])
def test_whole_sequences(et, case):
    words = torch.tensor([words_of(et, CASES[case]["dialog_history"])])
    assert torch.equal(words, TENSORS[f"{case}.lang"])
    frames, skips = et.network.see(TENSORS[f"{case}.frames"][0])
    close(frames, f"{case}.frame_embedding")
    hidden = et.network(words, frames[None], TENSORS[f"{case}.actions"])
    actions, objects = et.network.heads(hidden, skips[None])
    close(actions, f"{case}.action_logits")
    close(objects, f"{case}.object_logits")


def test_a_padded_batch_and_its_losses(et):
    given = {key.removeprefix("batch."): t for key, t in TENSORS.items() if key.startswith("batch")}
    is_step = torch.arange(given["actions"].shape[1]) < given["frame_lengths"][:, None]
    is_future = given["is_future"].bool()
    closing_stop = is_step & (given["actions"] == 0)
    labels = given["actions"].masked_fill(~(is_future | closing_stop), IGNORED)
    none = torch.full_like(labels, IGNORED)
    targets = none.masked_scatter(
        is_future & given["is_interaction"].bool(), given["object_targets"]
    )
    batch = Batch(
        given["frames"][is_step], is_step, given["lang"], given["actions"], labels, targets, none
    )
    logits = et(batch)
    for name, ours, loss in zip(
        ("action", "object"), logits, et.losses(batch, *logits), strict=True
    ):
        theirs = given[f"{name}_logits"]
        torch.testing.assert_close(ours[is_step], theirs[is_step], atol=1e-4, rtol=0)
        close(loss, f"batch.{name}_loss")


@pytest.mark.parametrize("case", [name for name in CASES if name.startswith("rollout")])
def test_rollouts_step_by_step(et, case):
    actioner, history = et.actioner, CASES[case]["history_length"]
    states = actioner.start([briefing(CASES["single"]["dialog_history"], case, history)])
    words = tuple(TENSORS[f"{case}.lang_from_step_0"][0].tolist())
    if case == "rollout_position_overflow":  # its ids are random, and spell no dialogue
        states = [replace(states[0], words=words)]
    assert states[0].words == words
    rows = []
    for step in range(CASES[case]["steps"]):
        action = STEP_NAMES[TENSORS[f"{case}.actions"][history + step - 1]] if step else None
        frame = TENSORS[f"{case}.frames"][history + step].numpy()
        states = actioner.advance(states, [action], [frame])
        if (grown := TENSORS.get(f"{case}.lang_from_step_{step}")) is not None and step:
            states = actioner.try_utterances(states, [["what color is the mug?", "it is white"]])
            assert list(states[0].words) == grown[0].tolist()
        rows.append(actioner.belief(states).logits())
    actions, objects = map(torch.cat, zip(*rows, strict=True))
    close(actions[:, np.argsort(CHOICE_STEP_IDS)], f"{case}.action_logits")
    close(objects, f"{case}.object_logits")


def test_cached_steps_lose_the_same_words_as_the_reference(et):
    actioner, features = et.actioner, TENSORS["unknown_words.frames"][0].numpy()
    states = actioner.start([briefing(CASES["unknown_words"]["dialog_history"])])
    actions = [None, *(STEP_NAMES[i] for i in TENSORS["unknown_words.actions"][0, :-1])]
    rows = []
    for action, frame in zip(actions, features, strict=True):
        states = actioner.advance(states, [action], [frame])
        rows.append(actioner.belief(states).logits()[1])
    close(torch.cat(rows), "unknown_words.object_logits")


def test_an_answer_arrives_whole_among_unknown_words(et):
    actioner = et.actioner
    states = actioner.start([briefing([("Commander", "zork zork zork zork the mug")])])
    states = actioner.advance(states, [None], TENSORS["rollout.frames"][:1].numpy())
    (trial,) = actioner.try_utterances(states, [["Where is the mug?", "Zork, by the grue sink."]])
    heard = " ".join(et.hparams["words"][word] for word in trial.words[: trial.length])
    assert heard.endswith("where is the mug ? <<instr>> , by the sink . <<instr>> <<stop>>")


@pytest.mark.parametrize(
    ("favourite", "flags", "decisions"),
    [
        ("Stop", [], [Move(""), Fault]),
        ("Stop", ["--quirks.cannot-stop", "false"], [Move("Stop")]),
        ("Text", [], [Move("Text")] * 2),
        ("Text", ["--quirks.may-choose-speech", "false"], [Move("Forward")] * 2),
    ],
)
def test_quirks_of_decoding_are_settings(tmp_path, favourite, flags, decisions):
    module = import_et(GOLDEN / "et_tiny", tmp_path, *flags)
    logits = torch.zeros(1, len(STEP_NAMES))
    logits[0, step_id(favourite)], logits[0, step_id("Forward")] = 2, 1
    module.network.heads = lambda hidden, skip: (logits, torch.zeros(1, len(OBJECT_CLASSES)))
    agent = ETExecutor(module.actioner, None, ExecutorConfig(patience=0))
    agent.begin({0: briefing([])})
    for expected in decisions:
        decision = agent.act({0: Observation(TENSORS["rollout.frames"][0].numpy())})[0]
        assert expected in (decision, type(decision))


def test_the_unpacked_backbone_is_found_and_stored(tmp_path, et):
    write_weights(tmp_path)
    assert main(["import-et", str(tmp_path / "baseline_models/et"), "--out", str(tmp_path)]) == 0
    shutil.rmtree(tmp_path / "et_pretrained_models")
    visual = Bundle(tmp_path).load("actioner", ActionerModule).network.visual
    stored = {round(tensor.sum().item(), 4) for tensor in visual.state_dict().values()}
    assert {round(tensor.sum().item(), 4) for tensor in backbone_tensors().values()} == stored
    assert visual(torch.rand(2, 3, 96, 96)).shape == (2, 8, 3, 3)
    with pytest.raises(ElbaError, match="without its ResNet.*--backbone"):
        et.network.visual(torch.rand(2, 3, 96, 96))


def read_with_actions(monkeypatch, names):
    """Import the golden E.T. as if it had these actions. Row `n` of its table is all `n`."""

    def read(path):
        saved = read_checkpoint(path)
        if "vocab_out" in saved:
            width = saved["model"]["model.emb_action.weight"].shape[1]
            saved["vocab_out"]._index2word = names
            table = torch.arange(float(len(names)))[:, None].repeat(1, width)
            saved["model"]["model.emb_action.weight"] = table
        return saved

    monkeypatch.setattr("elba_pl.paper_agent.actioner.et.released.read_checkpoint", read)
    return read_released(GOLDEN / "et_tiny/latest.pth", None, Quirks(may_choose_speech=True))


@pytest.mark.parametrize(
    ("further", "text_row"),
    [(["Text", "SearchObject"], 18), (["SearchObject", "SelectOid", "Text"], 20), ([], 0)],
)
def test_actions_after_the_first_18_are_found_by_name(monkeypatch, further, text_row):
    network = read_with_actions(monkeypatch, [*STEP_NAMES[:18], *further]).network
    assert network.action_table.weight[:, 0].tolist() == [*range(18), text_row]
    assert network.config.quirks.may_choose_speech == ("Text" in further)


def test_other_first_actions_are_refused(monkeypatch):
    with pytest.raises(ElbaError, match=r"latest.pth: actions is \['Text'"):
        read_with_actions(monkeypatch, list(reversed(STEP_NAMES)))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def change_params(folder):
    params = json.loads((folder / "params.json").read_text())
    (folder / "params.json").write_text(json.dumps(params | {"visual_archi": "resnet18"}))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda et: torch.save({"model": Trap(et / "ran")}, et / "latest.pth"),
            "mkdir, which is not safe",
        ),
        (lambda et: os.truncate(et / "latest.pth", 999), "latest.pth: it is damaged"),
        (lambda et: torch.save({"model": {}}, et / "latest.pth"), "not an E.T."),
        (lambda et: (et / "data.vocab").unlink(), "data.vocab: No such file"),
        (change_params, "visual_archi is 'resnet18'"),
        (
            lambda et: torch.save({}, et / "../../et_pretrained_models/fasterrcnn_model.pth"),
            "holds no ResNet",
        ),
        (lambda et: (et / "out/actioner").mkdir(parents=True), "exists already"),
    ],
)
def test_bad_files_are_refused_and_nothing_in_them_runs(tmp_path, capsys, spoil, message):
    write_weights(tmp_path)
    spoil(folder := tmp_path / "baseline_models/et")
    assert main(["import-et", str(folder), "--out", str(folder / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (folder / "ran").exists() and not Bundle(folder / "out").has("actioner")


def test_the_detector_clicks_the_best_mask_of_the_class_or_at_random():
    masks = torch.zeros(3, 1, 10, 10)
    masks[0, 0, 0, 0] = masks[2, 0, 9, 9] = 1
    masks[1, 0, 2, 6], masks[1, 0, 4, 8] = 0.9, 0.001
    labels = torch.tensor([DETECTOR_CLASSES.index(name) for name in ("Mug", "Mug", "BreadSliced")])
    found = {"labels": labels, "scores": torch.tensor([0.3, 0.6, 0.9]), "masks": masks}
    detector, frame = Detector(lambda images: [found], "cpu"), np.zeros((10, 10, 3), np.uint8)
    assert detector.point(frame, "Mug", random.Random(0)) == pytest.approx((0.7, 0.3))
    rng = random.Random(0)
    drawn = rng.random(), rng.random()
    assert {detector.point(frame, name, random.Random(0)) for name in ("Bread", "Toaster")} == {
        drawn
    }


def test_resnet_50_features_equal_torchvisions(tmp_path):
    """This and the next need the `detector` extra."""
    detection = pytest.importorskip("torchvision.models.detection.backbone_utils")
    backbone = detection.resnet_fpn_backbone(backbone_name="resnet50", weights=None).eval()
    for name, buffer in backbone.named_buffers():
        buffer.uniform_(*((0.5, 1.0) if name.endswith(("weight", "var")) else (-0.1, 0.1)))
    torch.save({f"backbone.{k}": t for k, t in backbone.state_dict().items()}, tmp_path / "f.pth")
    features, tensors = _read_resnet(tmp_path / "f.pth", 512)
    ours = imported_encoder(features, 224).eval()
    ours.load_state_dict(
        ours.state_dict() | {k.removeprefix("visual."): t for k, t in tensors.items()}
    )
    images = torch.rand(1, 3, 224, 224)
    theirs = compress(backbone.body((images - ours.mean) / ours.std)["3"])
    assert theirs.shape == (1, 512, 7, 7)
    torch.testing.assert_close(ours(images), theirs, rtol=1e-4, atol=1e-4)


def test_mask_r_cnn_loads_and_clicks_what_it_finds(tmp_path):
    detection = pytest.importorskip("torchvision.models.detection")
    torch.manual_seed(0)
    tensors = detection.maskrcnn_resnet50_fpn(weights_backbone=None, num_classes=89).state_dict()
    tensors["roi_heads.box_predictor.cls_score.bias"][DETECTOR_CLASSES.index("Mug")] = 1e4
    for key in tensors:
        if key.endswith("bn3.weight"):  # or the activations of random weights overflow
            tensors[key].zero_()
    # Saved under the names that torchvision 0.8 gave these layers, as TEACh's file is.
    renames = {
        r"(fpn\.\w+_blocks\.\d)\.0\.": r"\1.",
        r"rpn\.head\.conv\.0\.0": "rpn.head.conv",
        r"mask_head\.(\d)\.0": lambda match: f"mask_head.mask_fcn{int(match[1]) + 1}",
    }
    old = {key: t for key, t in tensors.items() if "num_batches_tracked" not in key}
    for pattern, name in renames.items():
        old = {re.sub(pattern, name, key): tensor for key, tensor in old.items()}
    torch.save(old, tmp_path / "maskrcnn_model.pth")
    detector = load_detector(tmp_path / "maskrcnn_model.pth", "cpu")
    frame = np.random.default_rng(0).integers(0, 256, (900, 900, 3), np.uint8)
    x, y = detector.point(frame, "Mug", rng=None)  # a miss would draw from it
    assert 0 <= x < 1 and 0 <= y < 1


def test_an_evaluation_points_with_the_detector_and_records_it(data, tmp_path, monkeypatch, capsys):
    shown = []

    def network(images):
        shown.append(images[0].shape)
        mask = torch.zeros(1, 1, 900, 900)
        mask[..., 90, 450] = 1
        label = torch.tensor([DETECTOR_CLASSES.index("Mug")])
        return [{"labels": label, "scores": torch.ones(1), "masks": mask}]

    monkeypatch.setattr(
        "elba_pl.assembly.models.load_detector", lambda _, device: Detector(network, device)
    )
    command = ["eval", "--data", str(data), "--agent", "outside.MugGrabber", "--limit", "1"]
    command += [
        "--max-traj-steps",
        "1",
        "--detector",
        str(tmp_path / "d.pth"),
        "--out",
        str(tmp_path),
    ]
    assert main(command) == 2
    assert "d.pth: no detector" in capsys.readouterr().err
    (tmp_path / "d.pth").write_text("weights")
    assert main(command) == 0
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    (episode,) = metrics["traj_stats"].values()
    assert (episode["pred_actions"], shown) == ([["Pickup", [0.1, 0.5]]], [(3, 900, 900)])
    assert "detector_hash" in metrics["provenance"]
    assert "instance masks, for pointing" not in metrics["provenance"]["ground_truth"]


@pytest.mark.slow
def test_the_other_modules_train_around_an_imported_et_which_then_asks(data, tmp_path):
    write_weights(tmp_path)
    where = [f"--data={data}", f"--out={(bundle := tmp_path / 'bundle')}"]
    assert main(["import-et", str(tmp_path / "baseline_models/et"), where[1]]) == 0
    imported = Bundle(bundle).weights_hash("actioner")
    assert main(["train", "all", *flags_of("literal_weights"), *where, "--frames=twin"]) == 0
    assert Bundle(bundle).weights_hash("actioner") == imported
    small = {"limit": 1, "max_traj_steps": 2, "planner": "outside.MugPlanner", "ask": "always"}
    assert elba_pl.evaluate(data=data, weights=bundle, **small).metrics["questions"]["kept"] > 0
