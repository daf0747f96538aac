"""Finding objects in a frame without ground truth."""
