# The goal agent with a few thousand random parameters and no download, for tests.
data:
  sample_games: 8
train:
  belief:
    model: {width: 16, word_buckets: 64, cue_buckets: 1024, members: 2}
    samples: 32
    schedule: {steps: 20, sample_steps: 20, epochs: 2, batch_size: 32, learning_rate: 2.0e-2, val_examples: 4}
  reader:
    model: {buckets: 256, embedding: 8, width: 8}
    schedule: {steps: 4, sample_steps: 4, epochs: 2, batch_size: 4, val_examples: 4}
eval:
  budget: 5
  gap: 3
  colours: steady
  batch_size: 8
  max_traj_steps: 30
