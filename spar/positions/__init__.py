"""Positions: single decisions, written as short text. docs/lab.md describes the format.

`files` splits a file into fields, `values` and `bidding` read those, and `builder` turns them into
a round of the engine. `viewer/static/viewer/position-text.js` writes the same format.
"""
