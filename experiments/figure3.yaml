format_version: 1
title: "Figure 3: when to ask"
about: >-
  Asking when confused (w/E) against asking every few steps (w/F), with the oracle's templates only
  (§6.3). The paper counts a question as asked if its pair is kept.
published: figure3
settings: {preset: cpu-et, qa: oracle}
baseline: No asking
rows:
  No asking: {ask: never}
  ELBA w/E: {ask: entropy}
  ELBA w/F: {ask: fixed, sweep: {interval: [3, 5, 10]}}
figures:
  timing:
    title: Fixed timing against confusion
    x_label: Steps between questions
    y: [sr, gc, gain, kept]
