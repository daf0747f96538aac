format_version: 1
title: What asking adds
about: >-
  Our method's headline, against the same agent when it is silent. It puts at most 3 questions to a
  Commander that knows the goal, or 5 to the scene, which knows only where things are.
baseline: No asking
rows:
  No asking: {ask: never}
  Asking the scene: {}
  Ours w/E: &asking {answerer: goal, budget: 3}
  Ours w/G: {<<: *asking, ask: gradient}
  Ours, closed questions: {<<: *asking, questions: closed}
  Fixed script: {<<: *asking, choice: script}
