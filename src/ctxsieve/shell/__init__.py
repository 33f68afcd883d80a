"""Reads shell syntax, and works out what a command does."""
