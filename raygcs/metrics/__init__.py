"""Error measures."""
