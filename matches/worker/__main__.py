"""The process that `spar worker` and `spar up` keep running."""

import logging
import os
import sys

import msgspec

from matches.worker.client import Refused
from matches.worker.options import REFUSED, VARIABLE, Options
from matches.worker.service import Service

options = msgspec.json.decode(os.environ.pop(VARIABLE), type=Options)
logging.basicConfig(format="{asctime} {levelname} {name}: {message}", style="{")
logging.getLogger("matches").setLevel(options.log_level)
try:
    Service(options).run()
except Refused as refusal:
    print(f"The site refused this worker. {refusal}", file=sys.stderr)
    sys.exit(REFUSED)
