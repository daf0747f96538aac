format_version: 1
title: What the goal agent asks, and when
about: >-
  The learned Evaluator and its rivals, with at most 3 questions. A script asks "What next?" when it
  has done all that it guesses, or all that is likelier than not. Rows with closed questions are
  compared with a random choice among those. The last four put a mean of one question an episode
  on divided_val_*, and are compared with random timing.
baseline: No asking
settings: {preset: cpu, answerer: goal, budget: 3}
rows:
  No asking: {ask: never}
  Evaluator: {}
  Computed gain: {choice: gain}
  Fixed script: {choice: script}
  Cautious script: {choice: script, sure: 0.5}
  Closed, random choice: {questions: closed, choice: random}
  Closed, Evaluator: &closed {questions: closed, baseline: "Closed, random choice"}
  Closed, computed gain: {<<: *closed, choice: gain}
  Closed, likeliest first: {<<: *closed, choice: likeliest}
  Random timing: {ask: random, interval: 38}
  Entropy: {goal_entropy: 3.3, baseline: Random timing}
  Gradient: {ask: gradient, goal_gradient: 0.8, baseline: Random timing}
  One question each: {budget: 1, baseline: Random timing}
figures:
  words: {title: Success against the Commander's words, x: commander_words, y: [sr]}
