"""From a description of a storage site to its risks, safe rate, sensitivities and updates."""
