"""Live tables, at which people play with bots: what the site and the workers share, and the
worker's part. The site's part is `arena.tables`. Nothing here is public.
"""
