"""The Planner (§4.2), from dialogue to sub-goals: `t5` is the paper's, `tracking` ours."""
