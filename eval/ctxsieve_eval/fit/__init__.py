"""Fits the ranker's weights to labelled queries."""
