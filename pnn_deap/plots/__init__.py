"""Figures. Each function takes an `ax` and returns it."""
