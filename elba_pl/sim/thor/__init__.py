"""AI2-THOR, driven as TEACh drives it. Only `worker` imports the `ai2thor` package."""
