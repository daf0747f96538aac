"""The Actioner (§4.1), which chooses each action: `et` is the paper's, `listening` ours."""
