"""The paper's Planner: a T5 that reads the dialogue."""
