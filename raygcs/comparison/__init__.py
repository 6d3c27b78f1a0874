"""Models × fields × losses × seeds at one budget: what to run, and what it shows."""
