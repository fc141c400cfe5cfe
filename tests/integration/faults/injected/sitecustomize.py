"""Faults that must happen inside a process. Python loads this at start-up when its folder is on PYTHONPATH."""

import os
import signal
import time

import celery

from mtscore.jobs import runner, upload

FAULT = os.environ["FAULT"]
find_step, send_task = runner.find_step, celery.Celery.send_task


def find_faulty_step(kind, name):
    def step(store, job, part):
        time.sleep(0.05)  # A small job then lasts long enough to be disturbed.
        is_faulty = (str(job.id), part) == (os.environ.get("FAULTY_JOB"), 1)
        if is_faulty and FAULT == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if is_faulty and FAULT == "raise":
            raise KeyError(os.environ["QUOTED_TEXT"])
        return find_step(kind, name)(store, job, part)

    return step


def send_twice(*arguments, **options):
    send_task(*arguments, **options)
    return send_task(*arguments, **options)


runner.find_step = find_faulty_step
if FAULT == "never seal":
    upload.Upload.seal = lambda *_arguments, **_fields: time.sleep(600)
if FAULT == "double":
    celery.Celery.send_task = send_twice
