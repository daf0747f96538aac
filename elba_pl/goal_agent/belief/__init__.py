"""The belief over goals: which task a dialogue sets, and which changes come next."""
