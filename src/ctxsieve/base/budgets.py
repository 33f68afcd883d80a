"""The default size of every reply, derived from what one more turn costs an agent.

Each turn makes the model reread the host's prompt, about 50 KB, and the whole conversation at a
tenth of the price of new text. With the words of the call itself, the cheapest turn costs as much
as 5 KB of reply. So a reply should hold whatever is likely to spare its reader another call.
Budgets are ceilings: a reply ends when it has nothing useful left to say.
"""

TURN_BYTES = 5000
"""The size of a reply that costs as much as one more turn."""

WHOLE_BYTES = TURN_BYTES
"""Output up to this size comes whole, since no digest of it could pay for a second call."""

LEAST_SAVING_BYTES = TURN_BYTES // 2
"""A digest that saves less than this is not worth the chance of a second call."""

DIGEST_BYTES = TURN_BYTES

SEARCH_BYTES = TURN_BYTES * 6 // 5
"""A search gets a little more than a turn, since a miss costs the turn and a second reply."""

LOG_DIGESTS = 2
"""A log gets the room of this many digests: to miss its cause costs a search and then a read."""

SOURCE_BYTES = TURN_BYTES
"""The room for source code that comes with a failure, in place of the turn that would read it."""

GREP_BYTES = 2 * TURN_BYTES
"""The room for matches, or for the start of a text, when the reader has named no lines."""

READ_BYTES = 8 * TURN_BYTES
"""The room for text that the reader has asked for in full. Hosts cut a much longer reply."""

MIN_BUDGET = 500
"""A smaller reply would be all framing."""
