format_version: 1
title: Controls of asking about the goal
about: What the gain depends on, with at most 3 questions.
baseline: No asking
settings: {answerer: goal, budget: 3}
rows:
  No asking: {ask: never}
  Default: {}
  Held-out wording: {wording: held-out, baseline: Default}
  10% wrong answers: {wrong_answers: 0.1}
  Blank answers: {tamper: blank}
