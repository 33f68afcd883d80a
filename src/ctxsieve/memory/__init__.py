"""What happened in each conversation: recorded by hooks, searched, and restored when lost."""
