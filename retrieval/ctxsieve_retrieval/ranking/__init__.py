"""The ranked lists, and their fusion."""
