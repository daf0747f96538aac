"""The `elba` command."""
