format_version: 1
title: What asking adds to the goal agent
about: >-
  The goal agent against itself when silent, under the priced protocol. It asks the scene,
  which knows only where things are, or a Commander that knows the goal.
  The last three rows spoil the Commander's answers.
baseline: No asking
settings: {preset: cpu, answerer: goal, price: 0.03}
rows:
  No asking: {ask: never}
  Asking the scene: {answerer: scene}
  Goal agent w/E: {}
  Held-out wording: {wording: held-out}
  10% wrong answers: {wrong_answers: 0.1}
  Blank answers: {tamper: blank}
