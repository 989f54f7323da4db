"""Tests a built bot by making it play against itself."""
