"""Keeps large tool output out of a coding agent's context without losing the answer."""

__version__ = "0.3.0"
