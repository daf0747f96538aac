"""What an agent needs to build itself from its config and its bundle."""
