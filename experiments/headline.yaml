format_version: 1
title: The paper's Table 2, and our agent
about: >-
  The paper's method at a laptop's size: E.T. alone, then ELBA asking when its entropy (w/E) or its
  gradient (w/G) shows confusion. Below them is our agent, whose gains are over its own silent row.
  It puts at most 3 questions to a Commander that knows the goal.
published: table2
baseline: E.T.
rows:
  E.T.: {preset: cpu-et, ask: never}
  ELBA w/E: {preset: cpu-et, ask: entropy}
  ELBA w/G: {preset: cpu-et, ask: gradient}
  Ours, no asking: &ours {preset: cpu, baseline: "Ours, no asking", ask: never}
  Ours w/E: &asking {<<: *ours, ask: entropy, answerer: goal, budget: 3}
  Ours w/G: {<<: *asking, ask: gradient}
  Ours, closed questions: {<<: *asking, questions: closed}
  Fixed script: {<<: *asking, choice: script, sure: 0.5}
figures:
  gains: {kind: gains, title: Gain over the same agent when it is silent, y: [sr, gc]}
  questions:
    title: Success against questions
    rows: &drawn ["Ours, no asking", Ours w/E, "Ours, closed questions", Fixed script]
    x: consulted
    y: [sr]
  words: {title: Success against the Commander's words, rows: *drawn, x: commander_words, y: [sr]}
