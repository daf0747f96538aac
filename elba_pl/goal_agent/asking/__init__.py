"""Asking about the goal: the posterior, the candidate questions, and what answers mean."""
