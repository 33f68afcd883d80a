"""Confines code with the operating system's own means, as the host confines its shell.

A host's settings give a `Profile`, that gives one run's `Boundary`, and a program enforces that:
bubblewrap on Linux, sandbox-exec on macOS, or sandbox-runtime where domains are listed.
"""
