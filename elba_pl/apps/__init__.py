"""Evaluations, experiments and checks, as the commands run them."""
