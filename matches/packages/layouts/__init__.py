"""Works out what a bot's files are: its language, its entry file and its commands."""
