"""The one loop, with its stops, checkpoints and islands."""
