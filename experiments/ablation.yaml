format_version: 1
title: Why the paper's literal recipe gains so little
about: >-
  Each row puts back one part of the paper's recipe, or tries another Planner. Those with `train`
  first train modules of their own, which takes hours on real games.
baseline: ELBA w/E
settings: {preset: cpu-et}
rows:
  ELBA w/E: {}
  Never heard an answer: {choice: random, train: &deaf {actioner: {dagger: {hears: false}}}}
  Never heard an answer, silent: {ask: never, train: *deaf}
  Copies the humans:
    track: true
    train:
      actioner: {architecture: et, next_object_weight: 0.5, schedule: {steps: 4500, epochs: 6, weight_decay: 0.1}}
      evaluator: {objective: pairs}
  Blind Planner, no tracker:
    track: false
    train: {planner: {architecture: t5, model: {output_tokens: 48}, schedule: {steps: 1400, batch_size: 8}}}
  Contrastive Evaluator: {train: {evaluator: {objective: pairs}}}
  Progress Planner:
    train: {planner: {architecture: progress, schedule: {steps: 1300, epochs: 5, learning_rate: 4.0e-3, weight_decay: 0.1}}}
