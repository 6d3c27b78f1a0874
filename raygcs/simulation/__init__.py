"""Cases in, physical units out, by OPM Flow."""
