# The paper's way of asking (§4), whatever the preset. Thresholds are left to the preset, then to
# what the bundle was calibrated for, and are otherwise the paper's 0.9, 0.9 and 1.2.
format_version: 1
qa: combined
fit_filter: false
colours: paper
ask_first: false
top_k: 5
keep: fell
budget: null
track: false
repeat: true
gap: 1
wait: 0
follow: plans
