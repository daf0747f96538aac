"""The twin for other people's agents. `elba_pl.twin` is its public name."""
