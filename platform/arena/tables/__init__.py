"""Live tables, at which people play with bots and with each other. They never affect ratings."""
