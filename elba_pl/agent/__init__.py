"""What both agents share: confusion, timing, a user's own parts, and the baselines."""
