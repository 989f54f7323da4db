"""What a seat or a spectator is sent about a table."""
