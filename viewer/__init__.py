"""The replay viewer: Python turns a replay into frames, and static/viewer/ draws them."""
