format_version: 1
title: "Table 3: types of question"
about: Templates that the oracle answers, generated questions, and both together (§6.2).
published: table3
settings: {preset: cpu-et}
baseline: No asking
rows:
  No asking: {ask: never}
  ELBA w/E: {ask: entropy, sweep: {qa: [oracle, generated, combined]}}
  ELBA w/G: {ask: gradient, sweep: {qa: [oracle, generated, combined]}}
figures:
  gains: {kind: gains, title: Gain over no asking, y: [sr, gc]}
