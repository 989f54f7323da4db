"""Positions: single decisions, written as short text. docs/lab.md describes the format.

`files` splits a file into fields, `bidding` and `builder` turn the fields into a round of the
engine, and `viewer/static/viewer/position-text.js` writes the same format.
"""
