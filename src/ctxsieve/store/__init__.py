"""A project's store: filling it, keeping it current, and asking it."""
