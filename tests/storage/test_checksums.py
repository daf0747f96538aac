"""When a cached file is read to check it."""

import os

import pytest

from elba_pl.storage import cache
from elba_pl.storage.cache import cached_path


def test_a_large_file_is_read_again_only_once_it_is_touched(tmp_path, monkeypatch):
    file = cached_path(tmp_path / "frames", lambda draft: draft.write_bytes(b"x" * 2_000_000))
    with monkeypatch.context() as patch:
        patch.setattr(cache, "_checksum", lambda path: pytest.fail("it was read"))
        assert cache.is_sound(file)
    os.utime(file, (0, 0))
    assert cache.is_sound(file)
    file.write_bytes(b"\0" * 2_000_000)
    os.utime(file, (0, 0))
    assert not cache.is_sound(file)
