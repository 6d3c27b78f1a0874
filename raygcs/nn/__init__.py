"""Layers, networks and losses."""
