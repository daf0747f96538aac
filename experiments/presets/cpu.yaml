# The goal agent on two CPU cores: the recipe of the reference weights.
# Model sizes that are not set here are the defaults in each module's config.py.
data:
  sample_games: 192
train:
  start: reference
  belief:
    schedule: {steps: 1800, sample_steps: 300, epochs: 6, batch_size: 128, learning_rate: 7.0e-3, weight_decay: 0.15, val_examples: 1024}
eval:
  budget: 5
  gap: 10
  wait: 8
  colours: steady
