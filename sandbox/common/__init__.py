"""Code that the sandboxes share. None of it is part of the interface."""
