"""What the agent remembers of a room: its own pose, the floor, and the objects."""
