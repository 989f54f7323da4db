"""The report on many games: where each bot gains and loses points. docs/lab.md explains it."""
