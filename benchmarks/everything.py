"""Times every command, API call and page on a small and a large input, and lists the slowest first.

Commands are timed as processes, start-up included. Requests go to a newly started `wythe serve`.
Each first read of the large model is of an estimate that the server does not have in memory.
A request that starts a job is timed without the job, which the matching command includes.
"""

import argparse
import re
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import cycle

import httpx
import psutil
from rich.console import Console
from rich.progress import track

from benchmarks import everything_commands as commands
from benchmarks.everything_requests import all_requests, all_routes
from benchmarks.everything_scene import SIZES, set_scene
from benchmarks.processes import environment_for, serve
from service.estimates import list_estimates

START = "wythe serve, until it answers"
QUIET_S = 0.03


class Results:
    def __init__(self, only):
        self.wants = re.compile(only).search
        self.seconds = defaultdict(dict)  # name -> column -> seconds
        self.failures, self.covered, self.offered = [], set(), set()

    @contextmanager
    def trying(self, name, size):
        try:
            yield self.seconds[name]
        except RuntimeError as error:
            self.failures.append(f"{name} ({size}): {error}")

    def print(self, sizes, order):
        columns = [f"{size}{part}" for size in sizes for part in ("", ", CPU", ", again")]
        print(f"| Seconds | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")

        def slowest(row):
            return max((row[1].get(size + order, 0) for size in sizes), default=0)

        for name, seconds in sorted(self.seconds.items(), key=slowest, reverse=True):
            cells = (f"{seconds[column]:.2f}" if column in seconds else "" for column in columns)
            print(f"| `{name}` | {' | '.join(cells)} |")
        print("\nNot timed:", ", ".join(sorted(self.offered - self.covered)) or "nothing")
        for failure in self.failures:
            print("Failed:", failure)


def shown(steps, title):
    return track(steps, title, console=Console(stderr=True), transient=True, refresh_per_second=1)


def time_commands(scene, size, results):
    lines = [*commands.COMMANDS, *commands.BESIDE_A_SERVER, "serve"]
    for command in commands.all_commands():
        results.offered.add(command)
        if any(f"wythe {line} ".startswith(f"{command} ") for line in lines):
            results.covered.add(command)
    for line in shown(commands.COMMANDS, f"Commands, {size}"):
        time_command(line, scene, size, results)


def time_command(line, scene, size, results):
    name, before = commands.name_of(line), commands.COMMANDS.get(line)
    if not results.wants(name):
        return
    values = (
        {"home": scene.service.settings.home} | scene.values | (before(scene) if before else {})
    )
    environment = environment_for(scene.sandbox.url, scene.token, values["home"])
    with results.trying(name, size) as seconds:
        seconds[size], seconds[f"{size}, CPU"] = commands.run(line, values, environment)
    scene.cancel_jobs()


def time_requests(scene, size, results):
    routes = all_routes(scene.service)
    requests = all_requests(routes)
    results.offered |= {" ".join(route) for route in routes}
    results.covered |= {f"{one.method} {one.route}" for one in requests}
    issued, _ = list_estimates(scene.service, scene.member, scene.values["model_id"], limit=1000)
    estimates = cycle(one.id for one in issued[::2])  # the one before each is unread too
    with serving(scene, size, results) as (http, process):
        values = scene.values | {"file_id": scene.values["walls"], "token": scene.token}
        for request in shown(
            [one for one in requests if results.wants(one.name)], f"Calls, {size}"
        ):
            is_plain_read = request.method == "GET" and not request.before
            own = {"estimate": next(estimates)} if is_plain_read else {}
            if request.method != "GET":
                own["proof"] = proof_of(http)
            elif request.before:  # whoever decides has had the queue open
                http.send(request.build(http, values))
            own |= request.before(scene) if request.before else {}
            with results.trying(request.name, size) as seconds:
                built = request.build(http, values | own)
                seconds[size], seconds[f"{size}, CPU"] = send(http, built, process)
                if request.method == "GET":
                    seconds[f"{size}, again"], _ = send(http, built, process)
            if request.method != "GET":
                calm(scene, process)


@contextmanager
def serving(scene, size, results):
    settings = {"WYTHE_HOME": str(scene.service.settings.home), "WYTHE_SETTLE_S": "3600"}
    settings |= {"WYTHE_METRICS_TOKEN": scene.token, "WYTHE_POLL_S": "3600"}
    started = time.perf_counter()
    with serve(scene.sandbox.url, scene.token, **settings) as served:
        process = psutil.Process(served.process.pid)
        took = {size: time.perf_counter() - started, f"{size}, CPU": sum(process.cpu_times()[:2])}
        if results.wants(START):
            results.seconds[START] |= took
        calm(scene, process)
        for line in commands.BESIDE_A_SERVER:
            time_command(line, scene, size, results)
        with httpx.Client(base_url=served.url, headers=served.http.headers, timeout=600) as http:
            http.post("/sign-in", data={"proof": proof_of(http), "token": scene.token})
            yield http, process


def proof_of(http):
    return re.search(r'name="proof" value="(\w+)"', http.get("/sign-in").text)[1]


def send(http, request, process):
    """Seconds on the clock, and of the server's processor."""
    clock, processor = time.perf_counter(), sum(process.cpu_times()[:2])
    response = http.send(request)
    if response.is_error:
        raise RuntimeError(f"{response.status_code} {response.text[:300]}")
    return time.perf_counter() - clock, sum(process.cpu_times()[:2]) - processor


def calm(scene, process):
    """Stop the jobs that a call has started, and wait until the server has dropped them."""
    scene.cancel_jobs()
    while process.cpu_percent(QUIET_S) > 0:
        scene.cancel_jobs()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression for the names")
    parser.add_argument("--size", choices=SIZES, help="left out, both")
    parser.add_argument("--by-cpu", action="store_true", help="the order for a busy machine")
    options = parser.parse_args()
    results, sizes = Results(options.only), [options.size] if options.size else list(SIZES)
    for size in sizes:
        print(f"Preparing the {size} input: {SIZES[size]}", file=sys.stderr)
        with set_scene(SIZES[size]) as scene:
            time_requests(scene, size, results)
            time_commands(scene, size, results)
    results.print(sizes, ", CPU" if options.by_cpu else "")
    sys.exit(bool(results.failures))


if __name__ == "__main__":
    main()
