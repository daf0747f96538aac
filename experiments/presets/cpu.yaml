# Our method on two CPU cores: the recipe of the reference weights.
# Model sizes that are not set here are the defaults in each module's config.py.
data:
  sample_games: 192
train:
  start: reference
  actioner:
    architecture: stream
    val_max_steps: 200
    schedule: {steps: 7000, sample_steps: 1400, epochs: 7, batch_size: 16, learning_rate: 2.0e-3, weight_decay: 0.05, val_examples: 128}
  planner:
    architecture: progress
    schedule: {steps: 1300, sample_steps: 300, epochs: 5, batch_size: 16, learning_rate: 4.0e-3, weight_decay: 0.1, val_examples: 128}
  generator:
    model: {dialogue_tokens: 24, output_tokens: 16}
    schedule: {steps: 280, sample_steps: 36, epochs: 4, batch_size: 16, learning_rate: 2.0e-3, val_examples: 128}
  evaluator:
    objective: gain
    model: {trained_layers: 0, head_width: 96}
    head_learning_rate: 1.0e-3
    question_weight: 1.0
    schedule: {steps: 400, sample_steps: 200, epochs: 4, batch_size: 64, weight_decay: 0.01, val_examples: 512}
  belief:
    schedule: {steps: 1800, sample_steps: 300, epochs: 6, batch_size: 128, learning_rate: 7.0e-3, weight_decay: 0.15, val_examples: 1024}
  goal_evaluator:
    schedule: {steps: 400, sample_steps: 100, epochs: 2, batch_size: 64, learning_rate: 2.0e-3, weight_decay: 0.1, val_examples: 150}
eval:
  qa: oracle
  budget: 5
  ask_first: true
  track: true
  repeat: false
  gap: 10
  wait: 8
  keep: all
  top_k: 1
  fit_filter: true
  colours: steady
  plan_samples: 32
