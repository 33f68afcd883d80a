"""Runs code in processes of its own, and ends them."""
