"""Episodes replayed for the eye: as part of a page, or as a GIF."""
