"""The E.T. that listens: it hears answers as it goes, and learns from the expert by DAgger."""
