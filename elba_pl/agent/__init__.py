"""When to ask, what to ask, and the agents that act."""
