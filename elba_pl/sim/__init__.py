"""TEACh's Driver and state rules over a simulator backend."""
