"""The worker's main process, which `spar worker` and `spar up` start and supervise."""

import logging
import os
import sys

import msgspec

from matches.http_client import ProxySettingsError
from matches.worker.log_filter import RepeatFilter
from matches.worker.options import OPTIONS_VARIABLE, REFUSED_EXIT_STATUS, WorkerOptions
from matches.worker.service import WorkerService
from matches.worker.site_client import RequestRefused

options = msgspec.json.decode(os.environ.pop(OPTIONS_VARIABLE), type=WorkerOptions)
handler = logging.StreamHandler()
handler.addFilter(RepeatFilter())
logging.basicConfig(format="{asctime} {levelname} {name}: {message}", style="{", handlers=[handler])
logging.getLogger("matches").setLevel(options.log_level)
try:
    WorkerService(options).run()
except RequestRefused as error:
    print(f"The site refused this worker. {error}", file=sys.stderr)
    sys.exit(REFUSED_EXIT_STATUS)
except ProxySettingsError as error:
    print(error, file=sys.stderr)
    sys.exit(REFUSED_EXIT_STATUS)
