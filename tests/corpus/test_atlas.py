"""The stored atlas is the one that was mapped, and cutting a game stores its starts on the way."""

import pytest

from elba_pl.corpus import atlas
from elba_pl.corpus.cutting import cut_game
from elba_pl.corpus.replay import Starts, starts_of
from elba_pl.storage.cache import cached_value
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.game import game_id_of


def test_the_stored_atlas_is_the_one_that_the_games_give(corpus):
    assert hash_value(corpus.atlas) == hash_value(atlas.build_atlas(corpus.folder.game_files()))


def test_the_starts_that_cutting_stores_are_those_of_a_replay(corpus, tmp_path):
    path = corpus.folder.game_files("train")[0]
    facts = corpus.atlas.facts(game_id_of(path.name))
    cut_game(path, facts, tmp_path / "starts")
    stored = cached_value(tmp_path / "starts", Starts, lambda: pytest.fail("nothing was stored"))
    replayed = cached_value(tmp_path / "apart", Starts, lambda: starts_of(path, facts))
    assert len(stored.after) > 1 and stored == replayed
