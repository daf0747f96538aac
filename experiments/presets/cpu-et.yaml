# The paper's agent on two CPU cores: the recipe of its reference weights. Model sizes that are not
# set here are the defaults in each module's config.py.
data:
  sample_games: 192
train:
  start: fresh
  with_synthetic: true
  curve_episodes: 48
  actioner:
    architecture: listening
    val_max_steps: 200
    schedule: {steps: 9600, sample_steps: 1500, epochs: 12, batch_size: 16, learning_rate: 1.5e-3, weight_decay: 0.05, val_examples: 128}
  planner:
    architecture: tracking
    model: {dialogue_tokens: 96, output_tokens: 25}
    schedule: {steps: 3400, sample_steps: 200, epochs: 10, batch_size: 16, learning_rate: 2.0e-3, weight_decay: 0.05, val_examples: 301}
  generator:
    model: {dialogue_tokens: 24, output_tokens: 16}
    schedule: {steps: 280, sample_steps: 36, epochs: 4, batch_size: 16, learning_rate: 2.0e-3, val_examples: 128}
  evaluator:
    objective: gain
    model: {trained_layers: 0, head_width: 128}
    episodes: 300
    schedule: {steps: 900, sample_steps: 900, epochs: 3, batch_size: 64, weight_decay: 0.01, val_examples: 512}
  pointer:
    schedule: {steps: 6000, sample_steps: 600, epochs: 4, batch_size: 32, learning_rate: 3.0e-3, weight_decay: 0.05, val_examples: 512}
eval:
  top_k: 1
  # Planning again unprompted undoes more than it mends. An answer of the Commander always counts.
  replans: 0
  # A small E.T. searches slowly.
  subgoal_steps: 200
  patience: 20
