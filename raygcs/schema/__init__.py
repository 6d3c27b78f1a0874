"""What a case is: its grid, its variables and their units."""
