"""`python -m tests.production.doomed MISHAP POINT worker ...`: a real worker with one mishap.

POINT is a stage of the job, or one of the moments around publishing that are named below. The
mishap strikes the first job that gets there.
"""

import os
import signal
import sys
import threading
from unittest.mock import Mock

from cli.main import main
from workers import publishing, runner
from workers.kinds import enrich
from workers.running import RunningJob

MISHAPS = {
    "die": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "freeze": lambda: os.kill(os.getpid(), signal.SIGSTOP),
    "hang": lambda: threading.Event().wait(),
    "lose-thread": sys.exit,
}


def reach(moment):
    global point
    if moment == point:
        point = None
        print(f"Reached {moment}", flush=True)
        MISHAPS[mishap]()


def announced(function, moment):
    """The function, with a mishap before it if `moment` of its arguments is the point."""

    def call(*arguments, **options):
        reach(moment(*arguments, **options))
        return function(*arguments, **options)

    return call


def publish_once(service, job, staged, *rest):
    def publish():
        reach("checked")  # the lease was good, and there is no version yet
        version_id = staged.publish()
        reach("created")  # there is a version, and the job does not know
        return version_id

    watched = Mock(reference=staged.reference, ingestion_id=staged.ingestion_id, publish=publish)
    return publishing.publish_once(service, job, watched, *rest)


mishap, point = sys.argv.pop(1), sys.argv.pop(1)
runner._work = announced(runner._work, lambda _, job: f"claimed-{job.row.queue}")
RunningJob.progress = announced(RunningJob.progress, lambda _, stage, share: stage)
RunningJob.transaction = announced(
    RunningJob.transaction, lambda _, **values: "uploaded" if "staged" in values else ""
)
enrich.publish_once = publish_once
main()
