"""The bubblewrap sandbox: Linux namespaces, with the toolchains that the host has."""
