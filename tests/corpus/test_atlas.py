"""Mapping the rooms resumes, and cutting a game stores its starts on the way."""

import pytest

from elba_pl.corpus import atlas
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.cutting import cut_game
from elba_pl.corpus.replay import Starts, starts_of
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.game import game_id_of


def test_an_interrupted_mapping_keeps_its_batches_and_ends_in_the_same_atlas(
    data, tmp_path, monkeypatch
):
    files, real, surveyed = Corpus(data).folder.game_files(), atlas.survey, []

    def survey(path):
        surveyed.append(path)
        if len(surveyed) == 10:
            raise KeyboardInterrupt
        return real(path)

    whole = {name: atlas.facts_of(room) for name, room in atlas.survey_rooms(files).items()}
    monkeypatch.setenv("ELBA_CACHE", str(tmp_path))
    monkeypatch.setattr(atlas, "survey", survey)
    monkeypatch.setattr(atlas, "_BATCH", 4)
    with pytest.raises(KeyboardInterrupt):
        _ = Corpus(data).atlas
    resumed = Corpus(data)
    assert hash_value(resumed.atlas.rooms) == hash_value(whole)
    assert surveyed == files[:10] + files[8:]
    assert not (resumed.cache / "surveys").exists()


def test_the_starts_that_cutting_stores_are_those_of_a_replay(corpus, tmp_path):
    path = corpus.folder.game_files("train")[0]
    facts = corpus.atlas.facts(game_id_of(path.name))
    cut_game(path, facts, tmp_path / "starts")
    stored = cached_value(tmp_path / "starts", Starts, lambda: pytest.fail("nothing was stored"))
    replayed = cached_value(tmp_path / "apart", Starts, lambda: starts_of(path, facts))
    assert len(stored.after) > 1 and stored == replayed
