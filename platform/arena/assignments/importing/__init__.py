"""Reads a class list, without touching the database.

`cells` turns a file into rows of cells, `columns` works out what each column is, `people` reads the
rows, and `changes` compares the people with the roster.
"""
