"""The one reader of shell syntax, and what a command does."""
