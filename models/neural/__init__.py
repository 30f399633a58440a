"""Networks that solve text puzzles, and how they are taught."""
