# Success against the budget of questions. Each budget has its own calibrated threshold.
format_version: 1
baseline: No asking
rows:
  No asking: {ask: never}
  Scene, 1: {budget: 1}
  Scene, 3: {budget: 3}
  Scene, 5: {budget: 5}
  Scene, 10: {budget: 10}
  Commander (knows the goal), 1: {answerer: commander, budget: 1}
  Commander (knows the goal), 3: {answerer: commander, budget: 3}
  Commander (knows the goal), 5: {answerer: commander, budget: 5}
  Commander (knows the goal), 10: {answerer: commander, budget: 10}
