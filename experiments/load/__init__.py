"""Day-ahead load forecasting: the table that ends Sandoval's survey, rebuilt on any series."""
