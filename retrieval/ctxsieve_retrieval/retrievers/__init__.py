"""The four ways of finding candidates. Each returns chunk ids with scores, best first."""
