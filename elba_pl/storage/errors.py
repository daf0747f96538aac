"""The error that users can mend."""


class ElbaError(ValueError):
    """Bad input. The message names the file or flag, the cause and the remedy."""
