"""The paper's own figures. They are shown beside results, and never in one table with them."""

from importlib.resources import files

import yaml

from elba_pl.report.sheet import Sheet
from elba_pl.storage.errors import ElbaError

_SOURCE = "Published in arXiv 2302.04865, on TEACh's test splits in AI2-THOR; not measured here"


def published_sheet(name: str) -> Sheet:
    tables = yaml.safe_load(files(__package__).joinpath("published.yaml").read_bytes())
    if name not in tables:
        raise ElbaError(f"`published` is {name!r}. Give one of: {', '.join(tables)}.")
    table = tables[name]
    title = f"The paper's figures: {table['title']}"
    return Sheet("published", title, table["header"], table["rows"], table["note"], [_SOURCE])
