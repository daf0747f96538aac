format_version: 1
title: Acting on a goal
about: >-
  The goal agent without questions. The first row reads the goal from the dialogue. The others are told
  it, so they measure acting alone: with noisy perception, or with one part taken out.
baseline: Told the goal
settings: {preset: cpu, benchmark: tfd, ask: never}
rows:
  From the dialogue: {}
  Told the goal: &told {planner: goal}
  Told, noisy perception: {<<: *told, perception: noisy}
  Told, no memory: {<<: *told, memory: false}
  Told, no replanning: {<<: *told, replanning: false}
