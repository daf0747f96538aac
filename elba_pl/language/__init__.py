"""How questions, answers and plans are worded, and how they are read."""
