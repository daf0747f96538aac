# Its two cells are Table 2's.
format_version: 1
title: "Figure 6: which questions are asked"
about: Templates against generated questions, in successful episodes that may ask both (Appendix C).
settings: {include: paper-asking}
rows:
  ELBA w/E: {ask: entropy}
  ELBA w/G: {ask: gradient}
figures:
  types: {kind: question_types, title: Questions asked in successful episodes}
