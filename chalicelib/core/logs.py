"""JSON log lines that carry the request id, and CloudWatch's embedded metrics."""

import json
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

from chalicelib.core.runtime import Runtime

METRIC_NAMESPACE = "Postbox"

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def configure(level: int = logging.INFO) -> None:
    """Log to standard error. Add fields with `extra={"fields": {...}}`."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonFormatter())
    # Libraries stay at WARNING: below it they log addresses and headers, which hold secrets.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("chalicelib").setLevel(level)


def emit_metrics(rt: Runtime, **values: float) -> None:
    """Publish metrics under the dimension `Stage`. Does nothing outside a deployed stage."""
    if rt.settings.postbox_stage is None:
        return
    directive = {
        "Namespace": METRIC_NAMESPACE,
        "Dimensions": [["Stage"]],
        "Metrics": [{"Name": name} for name in values],
    }
    header = {"Timestamp": int(rt.now().timestamp() * 1000), "CloudWatchMetrics": [directive]}
    line = {"_aws": header, "Stage": rt.settings.postbox_stage, "request_id": request_id.get()}
    print(json.dumps(line | values), flush=True)
