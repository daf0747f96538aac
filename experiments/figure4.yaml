format_version: 1
title: "Figure 4: confusion thresholds"
about: >-
  How much the thresholds matter (§6.4). The entropy's two are varied apart, each with the other at
  its default.
published: figure4
settings: {preset: cpu-et}
baseline: No asking
rows:
  No asking: {ask: never}
  w/E action threshold: {ask: entropy, sweep: {action_threshold: [0.5, default, 1.3]}}
  w/E object threshold: {ask: entropy, sweep: {object_threshold: [0.5, default, 1.3]}}
  w/G threshold: {ask: gradient, sweep: {gradient_threshold: [default, 0.8, 1.2, 1.6]}}
figures:
  entropy:
    title: (a) ELBA w/E
    x_label: Threshold, nats
    y: [sr, gc, gain, kept]
    rows: [No asking, w/E action threshold, w/E object threshold]
  gradient:
    title: (b) ELBA w/G
    x_label: Threshold, gradient norm
    y: [sr, gc, gain, kept]
    rows: [No asking, w/G threshold]
