"""The replay viewer: the engine turns a replay into frames here, and static/viewer/ draws them."""
