from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
import yaml
from PIL import Image
from scenes import MIDDLE, kitchen, thing

from elba_pl.language.questions import (
    APPEARANCE,
)
from elba_pl.oracle.answerers.scene import SceneAnswerer, colour_name, steady_colour_name
from elba_pl.storage.errors import ElbaError

PATCHES = yaml.safe_load(Path(__file__).with_name("colour_patches.yaml").read_text())
SHADES = (0.8, 0.65, 0.5)  # factors on sRGB values


def shaded(pixels, factor, share=1.0):
    """The first `share` of the pixels, which is a patch's top, in shade."""
    result = pixels.copy()
    count = round(share * len(pixels))
    result[:count] = np.round(pixels[:count] * factor)
    return result


def real_things(root, part):
    """Each thing's label, and its pixels in every frame that shows it."""
    frames = {}
    for name, file in PATCHES["frames"].items():
        if not (path := root / file).exists():
            pytest.skip(f"ELBA_TEST_DATA has no {file}")
        frames[name] = Image.open(path).convert("RGB")
    return [
        (label, [np.asarray(frames[f].crop(box)).reshape(-1, 3) for f, box in boxes.items()])
        for label, boxes in PATCHES[part].values()
    ]


def measure(rule, things):
    patches = [(label, pixels) for label, views in things for pixels in views]

    def in_shade(share):
        return [(label, rule(p), rule(shaded(p, f, share))) for label, p in patches for f in SHADES]

    partly, wholly = in_shade(0.7), in_shade(1.0)
    return {
        "matches the label": [rule(pixels) == label for label, pixels in patches],
        "matches it, 70% shaded": [dim == label for label, _, dim in partly],
        "matches it, all shaded": [dim == label for label, _, dim in wholly],
        "same name, 70% shaded": [dim == lit for _, lit, dim in partly],
        "same name, all shaded": [dim == lit for _, lit, dim in wholly],
        "same name in two frames": [
            rule(a) == rule(b) for _, views in things for a, b in combinations(views, 2)
        ],
    }


def plain(rgb):
    return np.full((100, 3), rgb, np.uint8)


@pytest.mark.parametrize(
    ("rgb", "name"),
    [
        ((200, 30, 30), "red"),
        ((200, 30, 50), "red"),
        ((240, 130, 20), "orange"),
        ((190, 140, 90), "brown"),
        ((230, 200, 60), "yellow"),
        ((70, 140, 80), "green"),
        ((55, 90, 175), "blue"),
        ((125, 80, 160), "purple"),
        ((230, 140, 170), "pink"),
        ((12, 8, 4), "black"),
    ],
)
def test_a_hue_keeps_its_name_in_any_shade(rgb, name):
    assert {steady_colour_name(shaded(plain(rgb), f)) for f in (1, 0.7, 0.5, 0.25)} == {name}


def test_the_papers_white_table_stays_white_if_some_of_it_is_lit():
    table = shaded(plain((240, 240, 235)), 0.15, share=0.8)
    assert (colour_name(table), steady_colour_name(table)) == ("black", "white")


@pytest.mark.parametrize(("rgb", "name"), [((30, 30, 32), "black"), ((110, 110, 115), "gray")])
def test_a_glint_is_not_the_best_lit_part(rgb, name):
    pixels = plain(rgb)
    pixels[:5] = 255
    assert steady_colour_name(pixels) == name


def test_the_answerer_uses_the_papers_rule_unless_told(monkeypatch):
    scene = kitchen(thing("Mug", MIDDLE)).backend
    monkeypatch.setattr(scene, "portrait", lambda _: shaded(plain((240,) * 3), 0.15, 0.8))
    question = APPEARANCE.question("Mug")
    assert "black" in SceneAnswerer().answer(question, scene).text
    assert "white" in SceneAnswerer("steady").answer(question, scene).text
    with pytest.raises(ElbaError, match="paper or steady"):
        SceneAnswerer("stedy")


def test_on_real_frames_the_steady_rule_is_better(real_corpus):
    """`pytest -s` prints the figures."""
    things = real_things(real_corpus.folder.root, "held_out")
    paper, steady = measure(colour_name, things), measure(steady_colour_name, things)
    for name, hits in paper.items():
        print(f"\n{name}: paper {sum(hits)}, steady {sum(steady[name])}, of {len(hits)}", end="")
    for name in paper:
        assert fmean(steady[name]) > fmean(paper[name]), name
