"""The operations that change a ladder: entries, matchmaking, seasons and moderation."""
