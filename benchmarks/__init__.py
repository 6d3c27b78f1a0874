"""Side-by-side timings, and the plain networks that they are measured against."""
