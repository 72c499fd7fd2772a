"""Text, positions, settings, errors and metrics: what every other folder needs."""
