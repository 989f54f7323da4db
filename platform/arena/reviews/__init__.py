"""Game reviews on the site: asking for one, its jobs, and reading it as it arrives."""
