"""Drives real agent clients against a scripted model, and counts what they send to it."""
