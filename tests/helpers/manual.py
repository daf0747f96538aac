"""The manual's Python examples."""

import re

from paths import CHECKOUT


def code_in(page, *headings):
    """Return the code under these second-level headings of a page of docs/, as one program."""
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    sections = dict(each.split("\n", 1) for each in text.split("\n## ")[1:])
    chosen = "".join(sections[heading] for heading in headings)
    return "\n".join(re.findall(r"```python\n(.*?)```", chosen, re.DOTALL))
