"""Tests that today's Spar still does what release 52d810c did, and opens what it stored.

The files in `recorded/` come from that release, and migrations.json from every release so far.
Never edit them to make a test pass.
"""
