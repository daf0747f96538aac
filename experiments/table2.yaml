format_version: 1
title: "Table 2: does asking help?"
about: >-
  The paper's agent (§6.1), asking by entropy and by gradient, against itself when silent and against
  the rule of asking at each new sub-goal. The first two rows are the floor that agents reach without
  learning. The second figure is the paper's Figure 6.
published: table2
settings: {preset: cpu-et}
baseline: No asking
rows:
  Stop at once: {agent: stop}
  Random actions: {agent: random}
  No asking: {ask: never}
  ELBA w/E: {ask: entropy}
  ELBA w/G: {ask: gradient}
  At each new sub-goal: {ask: subgoal, track: true}
figures:
  gains: {kind: gains, title: Gain over no asking, rows: [ELBA w/E, ELBA w/G, At each new sub-goal], y: [sr, gc]}
  types: {kind: question_types, title: Questions asked in successful episodes, rows: [ELBA w/E, ELBA w/G]}
