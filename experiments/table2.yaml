format_version: 1
title: "Table 2: does asking help?"
about: >-
  The paper's way of asking (§6.1), by entropy and by gradient, against the same agent when it is
  silent. The first two rows are the floor that agents reach without learning.
published: table2
seeds: [0, 1]
settings: {include: paper-asking}
baseline: No asking
rows:
  Stop at once: {agent: stop}
  Random actions: {agent: random}
  No asking: {ask: never}
  ELBA w/E: {ask: entropy}
  ELBA w/G: {ask: gradient}
figures:
  gains: {kind: gains, title: Gain over no asking, rows: [ELBA w/E, ELBA w/G], y: [sr, gc]}
