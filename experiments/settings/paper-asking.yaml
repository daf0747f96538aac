# The paper's literal way of asking (§4): about the first plan as a whole, with one of the best five.
format_version: 1
preset: cpu-et
track: false
top_k: 5
keep: fell
colours: paper
