"""A script worker that has been taken over: it sends the frames that the script's text lists."""

import json

from wakewhen.sandbox.confined import Confined


def main():
    confined = Confined(1 << 30, 1 << 30, opens_files=True)

    def work(job, state):
        for report in json.loads(job.script):
            confined.tell(report, state)

    confined.serve(work)
