"""One module per tool, each exporting a `TOOL`."""
