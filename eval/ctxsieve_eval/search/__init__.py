"""`ctxsieve-eval run` and `tune`: how often a search delivers the answer, and how early."""
