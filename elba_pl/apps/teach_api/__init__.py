"""The agent behind TEACh's model interface and HTTP API."""
