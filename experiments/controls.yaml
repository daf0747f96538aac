format_version: 1
title: Controls of the paper's agent
about: >-
  What its gain comes from. Rows that take one part away are compared with w/E. The last three
  change what it is told, or how it clicks.
baseline: ELBA w/E
settings: {preset: cpu-et}
rows:
  ELBA w/E: {}
  No asking: {ask: never}
  Blank answers: {tamper: blank, baseline: No asking}
  Blank answers, heard all the same: {tamper: blank, keep: all, baseline: No asking}
  The Planner's answers alone: {qa: planner}
  Random choice of pair: {choice: random}
  Every second step: {ask: fixed, interval: 2}
  At random, as often: {ask: random, interval: 2}
  At every step: {ask: always}
  Planning again, twice: {replans: 2}
  Learned pointer: {pointer: learned}
  Asking the Commander: {answerer: goal, budget: 3}
  Given the humans' sub-goals: {planner: recorded}
