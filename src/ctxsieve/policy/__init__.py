"""What may be run, read and stored."""
