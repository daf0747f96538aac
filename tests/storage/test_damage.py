"""Any cached file may be damaged, and any folder read-only.

Permissions do not bind root, so a folder that cannot be written to is one below a plain file.
"""

import importlib.util
import operator
import shutil
import sys
from unittest.mock import Mock

import numba
import numpy as np
import pytest

from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.replay import FrameCache
from elba_pl.storage import compiling
from elba_pl.storage.cache import cached_path, cached_value
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.memo import Memo


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def zero(file):
    third = len(content := file.read_bytes()) // 3
    file.write_bytes(content[:third] + bytes(third) + content[2 * third :])


@pytest.fixture
def unwritable(tmp_path):
    (tmp_path / "plain").touch()
    return tmp_path / "plain" / "cache"


@pytest.mark.parametrize("damage", [cut, zero])
@pytest.mark.parametrize("name", ["value", ".value.crc"])
def test_a_damaged_value_is_built_again_once(tmp_path, damage, name):
    cached_value(tmp_path / "value", bytes, lambda: b"first" * 20)
    damage(tmp_path / name)
    assert cached_value(tmp_path / "value", bytes, lambda: b"second") == b"second"
    assert cached_value(tmp_path / "value", bytes, lambda: b"third") == b"second"


@pytest.mark.parametrize("damage", [zero, lambda file: file.unlink()])
def test_a_folder_with_a_damaged_file_is_built_again(tmp_path, damage):
    def build(draft):
        (draft / "games").mkdir(parents=True)
        (draft / "games" / "one").write_text("a game")

    damage(cached_path(tmp_path / "sample", build) / "games" / "one")
    assert (cached_path(tmp_path / "sample", build) / "games" / "one").read_text() == "a game"


@pytest.mark.slow
@pytest.mark.parametrize("damage", [cut, zero])
def test_damaged_starts_and_frames_are_built_again(data, tmp_path, monkeypatch, damage):
    shutil.copytree(data / "games" / "valid_seen", tmp_path / "games" / "valid_seen")
    monkeypatch.setenv("ELBA_CACHE", str(tmp_path / "cache"))

    def files_after_a_start():
        corpus = Corpus(tmp_path)
        instance = next(each for each in corpus.edh_instances("valid_seen") if each.history)
        corpus.start("valid_seen", instance)
        corpus.history_frames("valid_seen", instance, 32)
        return {file: file.read_bytes() for file in corpus.cache.glob("*/[!.]*")}

    before = files_after_a_start()
    assert {file.parent.name for file in before} == {"cuts", "starts", "frames-32"}
    for file in before:
        damage(file)
    assert files_after_a_start() == before


def test_frames_without_a_checksum_are_read_or_named(tmp_path):
    frames = FrameCache(tmp_path, 8)
    np.save(frames.path("game"), np.ones((4, 8, 8, 3), np.uint8))
    assert frames.has("game") and frames.read("game", 0, 4).all()
    cut(frames.path("game"))
    with pytest.raises(ElbaError, match="game.npy: it is damaged .* Delete"):
        frames.read("game", 0, 1)


def test_a_file_that_cannot_be_cached_is_named(unwritable):
    with pytest.raises(ElbaError, match=f"^{unwritable}/value: .* Set ELBA_CACHE"):
        cached_value(unwritable / "value", int, lambda: 1)


def remembered(file, keys, value):
    return Memo("any", str, lambda: file).map(lambda new: [value] * len(new), keys)


def test_a_read_only_memo_is_read(tmp_path, unwritable):
    remembered(file := tmp_path / "memo.sqlite", [1], "old")
    content = bytearray(file.read_bytes())
    content[18] = 3  # SQLite opens a file of a later "write version" read-only
    file.write_bytes(content)
    assert remembered(file, [1, 2], "new") == ["old", "new"]
    assert file.read_bytes() == content
    assert remembered(unwritable / "memo.sqlite", [1], "new") == ["new"]


def test_a_damaged_value_in_a_memo_is_named(tmp_path):
    remembered(file := tmp_path / "memo.sqlite", [1], "a long value")
    file.write_bytes(file.read_bytes().replace(b"long", bytes(4)))
    with pytest.raises(ElbaError, match="memo.sqlite: .*damaged.*delete this cache file"):
        remembered(file, [1], "new")


@pytest.fixture
def compile_anew(tmp_path, unwritable, monkeypatch):
    """Imports and calls a compiled function, from a read-only install with a read-only home."""
    (source := tmp_path / "kernel.py").write_text(
        "from elba_pl.storage.compiling import compiled\n@compiled()\ndef twice(x): return 2 * x"
    )
    (tmp_path / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(unwritable))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    at_exit = []
    monkeypatch.setattr(compiling, "atexit", Mock(register=lambda *call: at_exit.append(call)))

    def was_cached(cache):
        """Each call stands for a process, from its import to its exit."""
        compiling._guard.cache_clear()
        monkeypatch.setenv("ELBA_CACHE", str(cache))
        spec = importlib.util.spec_from_file_location("kernel", source)
        monkeypatch.setitem(sys.modules, "kernel", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        assert module.twice(4) == 8 and numba.config.CACHE_DIR == ""
        while at_exit:
            operator.call(*at_exit.pop())
        return bool(module.twice.stats.cache_hits)

    return was_cached


@pytest.mark.slow
@pytest.mark.parametrize("damage", [cut, zero])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_compiled_code_goes_to_the_cache_and_is_mended(compile_anew, tmp_path, damage, pattern):
    cache = tmp_path / "cache"
    assert [compile_anew(cache), compile_anew(cache)] == [False, True]
    (file,) = cache.rglob(pattern)
    damage(file)
    assert [compile_anew(cache), compile_anew(cache)] == [False, True]


@pytest.mark.slow
def test_code_is_compiled_where_nothing_can_be_written(compile_anew, unwritable):
    assert not compile_anew(unwritable)
