"""DAgger for the stream Actioner: its tasks, playing them, and the stored rounds."""
