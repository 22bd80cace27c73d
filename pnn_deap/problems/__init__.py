"""What a network is asked to do: data or an objective, its scaling and its error."""
