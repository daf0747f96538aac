"""From settings to a scored run: building the agent and its world, running, calibrating."""
