"""Parties that may see the truth: answerer, pointer, expert and reference agent."""
