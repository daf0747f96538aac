"""What to ask: proposing candidate questions, ranking them, and keeping to the budget."""
