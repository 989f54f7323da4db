"""Unpacks an upload, and detects its language and entry file. No code of the bot is run."""
