# The paper's literal recipe, for GPUs. Appendix A gives no number of steps for the Planner or the Evaluator.
data:
  sample_games: 192
train:
  actioner:
    model:
      {width: 768, heads: 12, visual_encoder: resnet, frame_size: 224, stack_channels: [256, 64],
       attention_dropout: 0.1, feature_dropout: 0.3,
       dialogue_tokens: 1000, max_tokens: 1250, history_steps: 1000, max_steps: 1250}
    # 20 passes over 5,475 instances.
    schedule: {steps: 13700, sample_steps: 1000, epochs: 20, batch_size: 8, learning_rate: 1.0e-4, weight_decay: 0.33, decay: halfway, clip_norm: 0, val_examples: 302}
  planner:
    model: {base: google-t5/t5-base, lora_rank: 0, dropout: 0.1, dialogue_tokens: 480, output_tokens: 128}
    schedule: {steps: 9000, sample_steps: 500, epochs: 10, batch_size: 6, learning_rate: 3.0e-5, decay: none, val_examples: 302}
  generator:
    # Used as released, as in the paper. Give it steps to fine-tune it on the games.
    model: {base: mrm8488/t5-base-finetuned-question-generation-ap, dropout: 0.1, dialogue_tokens: 480, output_tokens: 32}
    schedule: {steps: 0, sample_steps: 0, learning_rate: 3.0e-4}
  evaluator:
    model: {trained_layers: null, dropout: 0.1, max_tokens: 64}
    head_learning_rate: 1.0e-5
    schedule: {steps: 11000, sample_steps: 500, epochs: 10, batch_size: 32, learning_rate: 1.0e-5, weight_decay: 0.33, decay: none, val_examples: 2048}
  pointer:
    schedule: {steps: 6000, sample_steps: 600, epochs: 4, batch_size: 32, learning_rate: 3.0e-3, val_examples: 512}
eval:
  patience: 0
  plan_samples: 0
  action_threshold: 0.9
  object_threshold: 0.9
  gradient_threshold: 1.2
