format_version: 1
title: Whole tasks from the first instruction
about: The live benchmark, with at most 5 questions to a Commander that knows the goal.
baseline: No asking
settings: {benchmark: live, answerer: goal, budget: 5}
rows:
  No asking: {ask: never}
  Ours w/E: {}
  Fixed script: {choice: script}
