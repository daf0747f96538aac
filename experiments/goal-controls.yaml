format_version: 1
title: Controls of asking about the goal
about: >-
  What the gain depends on, with at most 3 questions. The timing rows ask a mean of one question an
  episode on divided_val_*, and are compared with random timing.
baseline: No asking
settings: {answerer: goal, budget: 3}
rows:
  No asking: {ask: never}
  Default: {}
  Held-out wording: {wording: held-out, baseline: Default}
  10% wrong answers: {wrong_answers: 0.1}
  Blank answers: {tamper: blank}
  Random timing: {ask: random, interval: 75}
  Entropy timing: {goal_entropy: 3.0, baseline: Random timing}
  Gradient timing: {ask: gradient, goal_gradient: 1.0, baseline: Random timing}
