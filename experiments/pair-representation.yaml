# The second row first trains an Evaluator of its own, by the preset's recipe.
format_version: 1
title: "Appendix B.2: how a pair is embedded"
about: >-
  The Evaluator reads a question and its answer at [CLS], or at the markers <q> and <a>. The paper
  found the markers worse, and gives no figures.
settings: {include: paper-asking, ask: entropy}
baseline: "[CLS]"
rows:
  "[CLS]": {}
  Markers: {train: {evaluator: {model: {representation: markers}}}}
