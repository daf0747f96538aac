"""Agents and teachers that act on the truth: the scripted expert and the recorded human."""
