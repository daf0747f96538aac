format_version: 1
title: Controls
about: What the gain from asking the scene comes from. Every asking row has the same budget.
baseline: No asking
settings: {follow: plans}
rows:
  No asking: {ask: never}
  Entropy (default): {}
  Gradient: {ask: gradient}
  # The intervals give about as many questions as the entropy does on divided_val_*.
  Random timing: {ask: random, interval: 30, gap: 1}
  Fixed timing: {ask: fixed, interval: 25, gap: 1}
  Once, at the start: {ask: start}
  Always: {ask: always, gap: 1}
  Blank answers: {tamper: blank}
  Another episode's answers: {tamper: foreign}
  Answers in unseen wording: {tamper: reworded}
  Random choice of question: {choice: random}
  The paper's keep rule: {keep: fell}
  Blind: {blind: true}
