"""Run by Hermes' Python: forks Hermes again and again, and kills each fork in a turn."""

import json
import os
import signal
import sys

import psutil
from hermes_cli import plugins


def die_in_a_turn(number, report):
    plugins.invoke_hook("pre_llm_call", session_id=f"s{number}", user_message="hi", platform="cli")
    (engine,) = psutil.Process().children()
    os.write(report, f"{engine.pid}\n".encode())
    if number % 2:
        # A stopped engine cannot notice that its input has ended.
        engine.suspend()
        os.waitid(os.P_PID, engine.pid, os.WSTOPPED | os.WNOWAIT)


os.setsid()
plugins.discover_plugins()
pids, report = os.pipe()
for number in range(json.load(sys.stdin)["times"]):
    if os.fork() == 0:
        try:
            die_in_a_turn(number, report)
        finally:
            os.kill(os.getpid(), signal.SIGKILL)
    os.wait()
os.close(report)
print(json.dumps(os.read(pids, 4096).decode().split()))
