"""Work for the tests of the pool, whose processes import it by name."""

import os
import signal
import time

from om2rt._analysis.outcomes import Outcome


def behave(job, announce):
    announce("simulate")
    if job.name == "dies":
        print("last words", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    if job.name == "hangs":
        time.sleep(1000)
    if job.name == "raises":
        raise KeyError("slip")
    return Outcome(job.name, "match", "compare", str(os.getpid()))
