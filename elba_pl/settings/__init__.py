"""What the commands' settings share: the dataset, presets, and where runs go."""
