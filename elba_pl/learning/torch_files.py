"""Torch files from elsewhere. Only tensors and plain data are taken; nothing in them runs."""

import pickle
import re
from collections import OrderedDict
from pathlib import Path
from typing import Any

import torch

from elba_pl.learning.pretrained import require_finite
from elba_pl.storage.errors import ElbaError

REFETCH = "Fetch it with `elba data download --archives weights`, or check the path."


class _Vocab:
    """Takes the attributes of a pickled `vocab.Vocab`."""

    _index2word: list[str]

    @property
    def words(self) -> list[str]:
        return self._index2word


# The two classes that TEACh's files name. Of dict subclasses, torch accepts only OrderedDict.
_STAND_INS: list[Any] = [
    (_Vocab, "vocab.vocab.Vocab"),
    (OrderedDict, "alfred.utils.helper_util.AttrDict"),
]


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        with torch.serialization.safe_globals(_STAND_INS):
            saved = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise ElbaError(f"{path}: {error.strerror}. {REFETCH}") from error
    except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError, KeyError) as error:
        # Torch's own message goes on to advise unsafe loading.
        named = re.search(r"GLOBAL (\S+)", str(error))
        cause = f"it names {named[1]}, which is not safe to load" if named else "it is damaged"
        raise ElbaError(f"{path}: {cause}. {REFETCH}") from error
    if not isinstance(saved, dict):
        raise ElbaError(f"{path}: it holds a {type(saved).__name__}, not a checkpoint. {REFETCH}")
    require_finite(path, saved, REFETCH)
    return saved
