"""The T5 Planner that reads what has been done, and what the Commander has answered."""
