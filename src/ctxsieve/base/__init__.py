"""What every layer needs: errors, settings, the project's folders, private files."""
