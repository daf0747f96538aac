format_version: 1
title: What asking adds to the goal agent
about: >-
  The goal agent against itself when silent. It asks the scene, which knows only where things are,
  or a Commander that knows the goal. The last three rows spoil the Commander's answers.
baseline: No asking
settings: {preset: cpu, answerer: goal, budget: 3}
rows:
  No asking: {ask: never}
  Asking the scene: {answerer: scene}
  Goal agent w/E: {}
  Goal agent w/G: {ask: gradient}
  Fixed script: {choice: script, sure: 0.5}
  Held-out wording: {wording: held-out}
  10% wrong answers: {wrong_answers: 0.1}
  Blank answers: {tamper: blank}
