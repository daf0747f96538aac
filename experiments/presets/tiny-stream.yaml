# Our method with a few thousand random parameters and no download, for tests.
data:
  sample_games: 8
train:
  curve_episodes: 2
  actioner:
    architecture: stream
    stream: {width: 16, frame_size: 32, cnn_channels: [4, 4, 4], word_buckets: 64}
    dagger: {demonstrations: 8, episodes: 4, max_steps: 12}
    val_max_steps: 10
    schedule: &short {steps: 4, sample_steps: 4, epochs: 2, batch_size: 4, val_examples: 4}
  planner:
    architecture: progress
    progress: {width: 16, word_buckets: 64, members: 2}
    schedule: {<<: *short, steps: 40, sample_steps: 40, learning_rate: 2.0e-2}
  generator:
    model: {base: random, lora_rank: 2, dialogue_tokens: 24, output_tokens: 10}
    schedule: *short
  evaluator:
    objective: gain
    model: {base: random, head_width: 8}
    episodes: 6
    schedule: *short
  belief:
    model: {width: 16, word_buckets: 64, cue_buckets: 1024, members: 2}
    samples: 32
    schedule: {<<: *short, steps: 20, sample_steps: 20, batch_size: 32, learning_rate: 2.0e-2}
  reader:
    model: {buckets: 256, embedding: 8, width: 8}
    schedule: *short
  goal_evaluator:
    width: 8
    conversations: 6
    schedule: *short
eval:
  qa: oracle
  budget: 5
  ask_first: true
  track: true
  repeat: false
  gap: 3
  keep: all
  top_k: 1
  fit_filter: true
  colours: steady
  plan_samples: 4
  batch_size: 8
  max_traj_steps: 30
