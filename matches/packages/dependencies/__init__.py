"""Installs the packages that a Python bot lists in requirements.txt or pyproject.toml.

`requirements` reads the lists. `installer` has `resolver` choose versions and `uv` unpack their
wheels into `cache`, and returns a `lock`, which is stored with the built bot. `mounting` adds the
packages to the bot's program, and `report` tells the author. `bundled_numpy` is a source besides
the index. docs/dependencies.md is the manual.
"""
