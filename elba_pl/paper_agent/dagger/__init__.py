"""DAgger for the listening E.T.: its tasks, playing them, and the stored rounds."""
