"""The learned pointer: from a frame and an object class to a click, with no true mask."""
