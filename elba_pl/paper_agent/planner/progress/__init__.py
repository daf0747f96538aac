"""The Planner that is given what the agent has done so far."""
