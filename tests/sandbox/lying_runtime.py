"""A script worker that has been taken over: it sends the frames that the script's text lists."""

import json

from wakewhen.sandbox.limited_process import LimitedProcess


def main():
    process = LimitedProcess(1 << 30, 1 << 30, imports_later=True)

    def work(job, state):
        for report in json.loads(job.script):
            process.tell(report, state)

    process.serve(work)
