"""Batched episodes in a simulator, and their metrics."""
