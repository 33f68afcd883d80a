"""Registers ctxsieve with hosts, and takes it out again."""
