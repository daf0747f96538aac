# Our method on two CPU cores: the recipe of the reference weights.
# Model sizes that are not set here are the defaults in each module's config.py.
data:
  sample_games: 192
train:
  actioner:
    architecture: stream
    val_max_steps: 300
    schedule: {steps: 6400, sample_steps: 1500, epochs: 8, batch_size: 24, learning_rate: 2.0e-3, weight_decay: 0.05, val_examples: 128}
  planner:
    architecture: progress
    schedule: {steps: 2400, sample_steps: 400, epochs: 6, batch_size: 16, learning_rate: 4.0e-3, weight_decay: 0.1, val_examples: 128}
eval: {}
