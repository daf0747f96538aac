"""The Evaluator of questions about the goal."""
