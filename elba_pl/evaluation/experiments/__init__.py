"""Experiments: several evaluations that make one table."""
