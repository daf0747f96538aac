"""What is derived from a dataset folder: atlas, replays, instances and frames."""
