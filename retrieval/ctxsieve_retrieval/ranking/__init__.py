"""Finds candidates, and ranks their lines by one fitted model. docs/ranking.md describes it."""
