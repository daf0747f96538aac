format_version: 1
title: What to ask about the goal
about: >-
  The learned Evaluator and its rivals, with at most 3 questions. A script asks "What next?" when it
  has done all that it guesses, or all that is likelier than not. Rows with closed questions are
  compared with a random choice among those.
baseline: No asking
settings: {answerer: goal, budget: 3}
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
figures:
  words: {title: Success against the Commander's words, x: commander_words, y: [sr]}
