"""`elba bench`: each fast path beside its baseline, measured in one run."""
