format_version: 1
title: From the paper's asking to ours
about: >-
  A setting at a time, then ours with parts taken out. A + row adds to the one above. Every row has
  the stream Actioner.
baseline: No asking
settings: {follow: plans}
rows:
  No asking: {ask: never}
  The paper's asking: &paper {include: paper-asking, action_threshold: 0.9, object_threshold: 0.9}
  + question filter: &filter {<<: *paper, fit_filter: true}
  + steady colours: &colours {<<: *filter, colours: steady}
  + tracker: &track {<<: *colours, track: true}
  + no repeats, a gap and a wait: &fresh {<<: *track, repeat: false, gap: 10, wait: 8}
  + templates only: &oracle {<<: *fresh, qa: oracle}
  + ask-first, best question: &first {<<: *oracle, ask_first: true, top_k: 1}
  + budget of 5, calibrated: {keep: fell}
  + every pair kept (ours): {}
  Ours, with no urge to open doors: {door_urge: 0}
  Silent, with no urge to open doors: {ask: never, door_urge: 0}
  Silent, with no penalty on repeats: {ask: never, repeat_penalty: 0}
  Silent, with greedy plans: {ask: never, plan_samples: 0}
  Silent, given the humans' sub-goals: {ask: never, planner: recorded}
  Ours, given the humans' sub-goals: {planner: recorded}
