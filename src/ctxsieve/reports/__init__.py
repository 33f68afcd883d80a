"""What the user is told about ctxsieve itself: statistics, the insight page, the doctor."""
