"""Prepares standings, statistics, charts and downloads for the pages and the API."""
