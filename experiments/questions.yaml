# With the cpu preset, every cell is also one of `budgets` or `controls`.
format_version: 1
title: Success against questions consulted
about: >-
  What a question buys. The curves have budgets of 1, 3, 5 and 10. The controls ask the scene with a
  budget of 5, but at other times, or get useless answers.
baseline: No asking
settings: {follow: plans, budget: 5}
rows:
  No asking: {ask: never}
  Scene: {sweep: {budget: [1, 3, 5, 10]}}
  Commander (knows the goal): {answerer: commander, sweep: {budget: [1, 3, 5, 10]}}
  Random timing: {ask: random, interval: 30, gap: 1}
  Fixed timing: {ask: fixed, interval: 25, gap: 1}
  Random choice of question: {choice: random}
  Blank answers: {tamper: blank}
  Another episode's answers: {tamper: foreign}
figures:
  answerers:
    title: Success against questions consulted
    x: consulted
    y: [sr, sr_tlw]
    rows: [No asking, Scene, Commander (knows the goal)]
  controls:
    title: The scene's gain, beside the controls
    x: consulted
    y: [gain]
    rows: [Scene, Random timing, Fixed timing, Random choice of question, Blank answers,
           Another episode's answers]
