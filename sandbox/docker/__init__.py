"""The Docker sandbox: each program runs in a container of the image in sandbox/Dockerfile."""
