format_version: 1
title: The main rows in other simulators
about: >-
  Whether the rows keep their order and their gains beyond the plain twin. Each gain is over the same
  agent, silent in the same simulator. Only the goal agent perceives masks and depth, so only it has
  rows with noisy perception. The paper's agent asks about the room, and the goal agent puts at most 3
  questions to a Commander that knows the goal.
baseline: "Twin: E.T."
rows:
  "Twin: E.T.": &et {preset: cpu-et, ask: never}
  "Twin: ELBA w/E": &elba {preset: cpu-et, ask: entropy}
  "Twin: goal agent, silent": &silent {preset: cpu, ask: never, baseline: "Twin: goal agent, silent"}
  "Twin: goal agent w/E": &asking {<<: *silent, ask: entropy, answerer: goal, budget: 3}
  "Rough twin: E.T.": {<<: *et, sim: rough, baseline: &rough_et "Rough twin: E.T."}
  "Rough twin: ELBA w/E": {<<: *elba, sim: rough, baseline: *rough_et}
  "Rough twin: goal agent, silent": {<<: *silent, sim: rough, baseline: &rough "Rough twin: goal agent, silent"}
  "Rough twin: goal agent w/E": {<<: *asking, sim: rough, baseline: *rough}
  "Rough twin, noisy: goal agent, silent":
    {<<: *silent, sim: rough, perception: noisy, baseline: &noisy "Rough twin, noisy: goal agent, silent"}
  "Rough twin, noisy: goal agent w/E": {<<: *asking, sim: rough, perception: noisy, baseline: *noisy}
figures:
  gains: {kind: gains, title: Gain over the same agent when it is silent, y: [sr, gc]}
