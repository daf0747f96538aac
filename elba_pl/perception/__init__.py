"""Perception short of the truth: a detector that finds objects, and noise for true percepts."""
