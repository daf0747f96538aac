"""A user's own parts, each behind an adapter that checks what it returns."""
