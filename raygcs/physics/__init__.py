"""Fluid properties, rock curves, analytic solutions and mass balance."""
