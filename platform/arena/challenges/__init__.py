"""Unrated duels on the site: is this version stronger than that one?"""
