"""Fetches web pages, and turns them into text."""
