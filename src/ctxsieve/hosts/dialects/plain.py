"""Kimi and Kiro: the standard payload, and whatever the hook prints goes to the model."""

from ctxsieve.hosts.dialects import standard

DIALECT = standard.DIALECT._replace(write=lambda event, payload, reply: reply.context)
