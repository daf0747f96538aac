"""A room rebuilt from a game's boxes and ray-cast on the CPU."""
