"""The maps between a value and a gene."""
