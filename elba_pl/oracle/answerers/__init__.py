"""Answerers: they see the room or the goal, and reply to the agent's questions."""
