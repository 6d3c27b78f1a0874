"""Simulator results in ECLIPSE's binary format."""
