"""The agents that ctxsieve serves: a record for each host, and a codec for each wire dialect."""
