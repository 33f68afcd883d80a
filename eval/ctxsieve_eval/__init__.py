"""Measures what ctxsieve delivers: answers per byte, and speed."""
