"""Scoring a surrogate on cases."""

ERROR = "error"  # the score that checkpoints, trials and champions are chosen by
