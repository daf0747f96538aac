"""Clicking on a class: by the true masks, and by the learned pointer."""

import numpy as np
import pytest
import torch
from playing import roll_out, settings_from

from elba_pl.contracts.agent import Move
from elba_pl.contracts.observation import POINTED
from elba_pl.evaluation.evaluate import evaluate
from elba_pl.oracle.pointer import observe_with_masks, point_at_class
from elba_pl.paper_agent.actioner.listening.network import ListeningExecutor
from elba_pl.paper_agent.module_configs import PointerConfig
from elba_pl.paper_agent.pointer.module import PointerData, PointerModule, ViewBatch
from elba_pl.paper_agent.pointer.network import PointerNetwork
from elba_pl.teach.lexicon import CLASS_INDEX

SIZE = 16
MUG, SINK = CLASS_INDEX["Mug"], CLASS_INDEX["Sink"]


def test_the_true_click_is_on_the_instance_that_the_masks_mark(corpus):
    checked = 0
    for instance in corpus.edh_instances("valid_seen")[:6]:
        twin = corpus.twin_at("valid_seen", instance)
        codes = observe_with_masks(twin, 64).masks
        for name, index in CLASS_INDEX.items():
            point = point_at_class(twin, name, 64)
            assert (point is not None) == (codes == index + POINTED).any()
            if point:
                assert codes[int(64 * point[1]), int(64 * point[0])] == index + POINTED
                checked += 1
    assert checked > 10


def with_mug_at(row, column):
    pixels = np.full((SIZE, SIZE, 4), (128, 128, 128, 0), np.uint8)
    pixels[row : row + 3, column : column + 3] = (255, 0, 0, MUG + POINTED)
    return pixels


def test_it_learns_to_click_on_a_class_and_to_say_when_there_is_none():
    torch.manual_seed(0)
    module, rng = PointerModule(PointerConfig(SIZE, 4)), np.random.default_rng(0)
    optimiser = torch.optim.Adam(module.parameters(), 0.02)
    for _ in range(80):
        views = np.stack([with_mug_at(*rng.integers(0, SIZE - 2, 2)) for _ in range(8)])
        batch = ViewBatch(torch.from_numpy(views), torch.tensor([[MUG, SINK]] * 8))
        optimiser.zero_grad()
        module.loss(batch).backward()
        optimiser.step()
    assert module.measure(batch)["accuracy"] == (1, 8)
    frame = with_mug_at(2, 11)[..., :3]
    assert module.network.point(frame, "Mug") == pytest.approx((12.5 / SIZE, 3.5 / SIZE), abs=0.07)
    assert module.network.point(frame, "Sink") is None


@pytest.mark.slow
def test_its_examples_show_what_the_humans_clicked(corpus):
    batch = PointerData.collate(PointerData([corpus], PointerConfig(64)).examples("valid_seen"))
    is_clicked = batch.pixels[..., 3].flatten(1) == batch.classes[:, :1] + POINTED
    assert len(is_clicked) > 10 and is_clicked.any(1).float().mean() > 0.9


def test_an_agent_clicks_where_it_points_and_is_given_no_masks(
    data, corpus, weights, tmp_path, monkeypatch
):
    settings = settings_from(data=data, weights=weights, preset="tiny", ask="never", limit=1)
    monkeypatch.setattr(ListeningExecutor, "_choose", lambda *_: Move("Pickup", "Mug"))
    monkeypatch.setattr(PointerNetwork, "point", lambda _, frame, name: (len(frame) / 128, 0.75))
    config = settings(pointer="learned", max_traj_steps=1, out=tmp_path)
    assert {tuple(each.pred_actions) for each in roll_out(config, corpus)} == {
        (("Pickup", (0.75, 0.25)),)
    }
    run = evaluate(config)["provenance"]
    assert (run["ground_truth"], list(run["weights"])) == ([], ["actioner", "pointer"])
