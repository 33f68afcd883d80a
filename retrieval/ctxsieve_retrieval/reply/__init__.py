"""From hits to what the reader gets: which lines to show, and how."""
