"""Runs ministack with two of its faults corrected. This file runs in ministack's own Python.

- It unpacks the layer's thousands of files for every worker. On a stack update it deletes those copies on its event
  loop, and answers no request meanwhile, so `sam deploy` can time out. Here the workers share one copy.
- It first fires a rate schedule a whole period after its creation. Here it fires at its start date, as on AWS.

Both corrections use private names of the version in requirements/ministack.txt.
"""

import io
import os
import tempfile
import threading
from functools import cache
from zipfile import ZipFile

from ministack.app import main
from ministack.core.lambda_runtime import Worker
from ministack.services import lambda_svc, scheduler

spawn, fire_due_schedules = Worker._spawn, scheduler._tick_schedules
unpacking = threading.Lock()


@cache
def unpacked(archive):
    folder = tempfile.mkdtemp(prefix="layer-")
    ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def spawn_with_shared_layers(worker):
    config = worker.config
    with unpacking:
        folders = [unpacked(lambda_svc._resolve_layer_zip(layer)) for layer in config.get("Layers", [])]
    variables = config.get("Environment", {}).get("Variables", {}) | {"_LAMBDA_LAYERS_DIRS": os.pathsep.join(folders)}
    worker.config = config | {"Layers": [], "Environment": {"Variables": variables}}
    try:
        spawn(worker)
    finally:
        worker.config = config


def fire_schedules_from_their_start_dates():
    for key, schedule in list(scheduler._schedules._data.items()):
        if schedule["ScheduleExpression"].startswith("rate("):
            scheduler._schedule_last_fired.setdefault(key, 0)
    fire_due_schedules()


if __name__ == "__main__":
    Worker._spawn = spawn_with_shared_layers
    scheduler._tick_schedules = fire_schedules_from_their_start_dates
    scheduler._SCHEDULE_TICK_INTERVAL = 1
    main()
