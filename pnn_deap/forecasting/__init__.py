"""Forecasts of a series from its own past and from columns that are known ahead."""
