"""The log and the metrics. They hold routes, users, ids and times: no code, query or token."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from msgspec import json
from prometheus_client import Counter, Gauge, Histogram

LOG = logging.getLogger("ifly-ls")
REQUESTS = Counter("ifly_requests", "Requests answered.", ["route", "status"])
REQUEST_SECONDS = Histogram("ifly_request_seconds", "Time to answer.", ["route"])
JOBS = Counter("ifly_jobs", "Turns of jobs that this server ran.", ["result"])
JOB_SECONDS = Histogram("ifly_job_seconds", "Time of a turn.", buckets=(0.1, 1, 10, 60, 300, 1800))
JOBS_WAITING = Gauge("ifly_jobs_waiting", "Jobs that are pending or running, on any server.")


def start_log() -> None:
    LOG.addHandler(logging.StreamHandler())
    LOG.setLevel(logging.INFO)
    LOG.propagate = False


def log(event: str, **facts: Any) -> None:
    """One JSON object a line, so that no value can forge another line."""
    given = {name: value for name, value in facts.items() if value not in (None, "")}
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    LOG.info("%s", json.encode({"time": time, "event": event} | given).decode())


def origin_of(error: BaseException) -> str:
    """Where a bug showed. Its message is left out, since that could quote a request."""
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    places = (f"{frame.filename}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {' < '.join(places)}"
