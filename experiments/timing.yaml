format_version: 1
title: When to ask about the goal
about: >-
  Each asking row puts a mean of one question an episode on divided_val_*, and is compared with
  random timing. The last spends it in every episode, at the moment that the Evaluator prefers.
baseline: Random timing
settings: {answerer: goal, budget: 3}
rows:
  Random timing: {ask: random, interval: 38}
  Entropy: {goal_entropy: 3.3}
  Gradient: {ask: gradient, goal_gradient: 1.05}
  One question each: {budget: 1}
