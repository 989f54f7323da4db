"""Fits the heap of Java and Node to the memory limit, which they cannot see from the sandbox."""

from dataclasses import replace

from matches.resource_limits import DEFAULT_LIMITS
from sandbox import Program

# The options that a build's command has for the default limit: their format, and the heap in MiB.
# A bot is built once and plays under many limits, so they are replaced when it starts.
_HEAP_OPTIONS = {"-Xmx{}m": 320, "--max-old-space-size={}": 384}


def fit_heap(program: Program, memory_mb: int) -> Program:
    """Give the heap the same share of this limit as it has of the default one."""
    fitted = {
        option.format(heap_mb): option.format(heap_mb * memory_mb // DEFAULT_LIMITS.memory_mb)
        for option, heap_mb in _HEAP_OPTIONS.items()
    }
    return replace(program, command=[fitted.get(word, word) for word in program.command])
