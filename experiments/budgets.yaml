format_version: 1
title: Budgets
about: Success against the budget of questions. Each budget has its own calibrated threshold.
baseline: No asking
settings: {follow: plans}
rows:
  No asking: {ask: never}
  Scene: {sweep: {budget: [1, 3, 5, 10]}}
  Commander (knows the goal): {answerer: commander, sweep: {budget: [1, 3, 5, 10]}}
figures:
  success: {title: Success against the budget, x_label: Budget of questions, y: [sr, sr_tlw]}
