# The paper's agent with a few thousand random parameters and no download, for tests.
data:
  sample_games: 8
train:
  curve_episodes: 2
  actioner:
    architecture: listening
    listening: {width: 16, heads: 2, layers: 2, frame_size: 32, channels: 4, word_buckets: 64}
    dagger: {demonstrations: 8, episodes: 4, max_steps: 12}
    # For --actioner.architecture et.
    model:
      {width: 16, heads: 2, frame_size: 32, cnn_channels: [4, 4, 4], stack_channels: [4, 2],
       dialogue_tokens: 24, max_tokens: 64, history_steps: 6, max_steps: 24}
    next_object_weight: 0.5
    val_max_steps: 10
    schedule: &short {steps: 4, sample_steps: 4, epochs: 2, batch_size: 4, val_examples: 4}
  planner:
    architecture: tracking
    model: &t5 {base: random, lora_rank: 2, dialogue_tokens: 24, output_tokens: 10}
    progress: {width: 16, word_buckets: 64, members: 2}
    # Just enough to name objects, so that there is something to ask about.
    schedule: {<<: *short, steps: 40, sample_steps: 40, learning_rate: 2.0e-2}
  generator:
    model: *t5
    schedule: *short
  evaluator:
    objective: gain
    model: {base: random, head_width: 8}
    moments: 1
    episodes: 3
    schedule: *short
  pointer:
    frame_size: 32
    channels: 2
    schedule: *short
eval:
  plan_samples: 4
  batch_size: 8
  max_traj_steps: 30
