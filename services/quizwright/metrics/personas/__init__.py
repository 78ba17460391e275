"""Simulated teachers. They are a yardstick for the taste model, so they share no code with it."""
