"""A torchvision that was built for another torch. Lightning imports it wherever it is installed.

`make install` runs this file, which fails with the remedy if torchvision does not import.
"""

import sys
from importlib import import_module
from importlib.metadata import version
from traceback import walk_tb


def torchvision_complaint(error: BaseException | None) -> str | None:
    """Return the cause and the remedy, if an error arose while torchvision was being imported."""
    while error is not None:
        places = [
            (f.f_globals.get("__name__"), f.f_code.co_name) for f, _ in walk_tb(error.__traceback__)
        ]
        if ("torchvision", "<module>") in places:
            return _complaint(error)
        error = error.__cause__
    return None


def _complaint(error: BaseException) -> str:
    torch, pip = version("torch"), f"{sys.executable} -m pip"
    build = torch.partition("+")[2]  # such as cpu; PyPI's has none
    index = f" --index-url https://download.pytorch.org/whl/{build}" if build else ""
    return (
        f"torchvision does not import beside torch {torch} ({' '.join(str(error).split())}). "
        f"Remove it with `{pip} uninstall torchvision`. Only the detector needs it: for that, "
        f"then run `{pip} install torch=={torch} torchvision{index}`."
    )


if __name__ == "__main__":
    try:
        import_module("torchvision")
    except Exception as failure:  # which one depends on how the two builds differ
        sys.exit(_complaint(failure))
