"""The twin for other people's agents. `elba_pl.twin` is its public name.

Each environment is written once, as `Slots`. `single.py` and `vector.py` put Gymnasium's two
interfaces around it.
"""
