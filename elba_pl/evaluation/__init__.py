"""From settings to a scored run: evaluations, experiments, and other people's agents."""
