# The paper's method on two CPU cores: the baseline. Model sizes that are not set here are the
# defaults in each module's config.py.
data:
  sample_games: 192
train:
  with_synthetic: true
  curve_episodes: 48
  actioner:
    next_object_weight: 0.5
    schedule: {steps: 4500, sample_steps: 800, epochs: 6, batch_size: 16, learning_rate: 1.5e-3, weight_decay: 0.1, val_examples: 300}
  planner:
    schedule: {steps: 1400, sample_steps: 120, epochs: 7, batch_size: 8, learning_rate: 1.5e-3, val_examples: 128}
  generator:
    model: {dialogue_tokens: 24, output_tokens: 16}
    schedule: {steps: 280, sample_steps: 36, epochs: 4, batch_size: 16, learning_rate: 2.0e-3, val_examples: 128}
  evaluator:
    model: {lora_rank: 16}
    schedule: {steps: 300, sample_steps: 45, epochs: 5, batch_size: 64, learning_rate: 1.0e-3, weight_decay: 0.01, val_examples: 384}
eval:
  # Chosen on divided_val_seen to fire about as often as the entropy's 0.9. This small an Actioner
  # hardly ever passes the paper's 1.2.
  gradient_threshold: 0.45
