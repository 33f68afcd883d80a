"""What was asked: its terms, and their completions and corrections in the store."""
