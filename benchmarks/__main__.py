"""`make bench`, or `make bench ARGS="pipe arena"` for some. Run it on an otherwise idle machine."""

import subprocess
import sys

# The figures of docs/performance.md. The other modules measure strength and statistics.
SPEED = ["pipe", "kaggle", "engine", "footprint", "arena", "scale", "round_robin", "swiss"]
SPEED += ["contest", "workers", "new_arena"]
SPEED += ["polls", "tables"]
SPEED += ["python_packages"]

failed = [
    name
    for name in sys.argv[1:] or SPEED
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode
]
sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)
