"""`--sandbox none` on Windows, which has no shell, signals or `poll` for pipes."""
