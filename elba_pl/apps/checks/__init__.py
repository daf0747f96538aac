"""Commands that check a part: the learned modules, the twin, the goals, the machine."""
