# A few thousand random parameters and no download: the real code path, for tests.
data:
  sample_games: 8
train:
  curve_episodes: 2
  actioner:
    model:
      {width: 16, heads: 2, frame_size: 32, cnn_channels: [4, 4, 4], stack_channels: [4, 2],
       dialogue_tokens: 24, max_tokens: 64, history_steps: 6, max_steps: 24}
    next_object_weight: 0.5
    val_max_steps: 10
    schedule: &short {steps: 4, sample_steps: 4, epochs: 2, batch_size: 4, val_examples: 4}
  planner:
    model: &t5 {base: random, lora_rank: 2, dialogue_tokens: 24, output_tokens: 10}
    # Just enough to name objects, so that there is something to ask about.
    schedule: {<<: *short, steps: 40, sample_steps: 40, learning_rate: 2.0e-2}
  generator:
    model: *t5
    schedule: *short
  evaluator:
    model: {base: random}
    moments: 1
    schedule: *short
eval:
  plan_samples: 4
  batch_size: 8
  max_traj_steps: 30
