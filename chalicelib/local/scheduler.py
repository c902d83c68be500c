"""Stands where EventBridge does: fires each scheduled command at its ticks, and once at start."""

import logging
import threading
import uuid
from datetime import datetime

from chalicelib.commands.definitions import Command
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from chalicelib.core.logs import request_id
from chalicelib.core.runtime import Runtime

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, rt: Runtime) -> None:
        self._rt = rt
        self._fired: dict[str, datetime] = {}

    def tick(self) -> list[threading.Thread]:
        threads = []
        for command in COMMANDS.values():
            if command.schedule is None:
                continue
            slot = command.latest_slot(self._rt.now())
            if self._fired.get(command.name) != slot:
                self._fired[command.name] = slot
                threads.append(threading.Thread(target=self._fire, args=[command], daemon=True))
                threads[-1].start()
        return threads

    def _fire(self, command: Command) -> None:
        request_id.set(str(uuid.uuid4()))
        try:
            run_scheduled(self._rt, command)
        except Exception:
            log.exception("Command failed", extra={"fields": {"command": command.name}})
        finally:
            self._rt.database.close()
