"""Confirms the lessons' conclusions. `joinscope check` judges the claims, and real ClickHouse makes the runs."""

import json
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from .engines import VERSIONS

LESSONS = Path("static/lessons")
DIED = json.dumps({"trouble": "ClickHouse died."})


def start(stack: ExitStack, command: list[str | Path]) -> "subprocess.Popen[str]":
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={"TZ": "UTC"})
    return stack.enter_context(process)


def confirm_lesson(environments: Path, joinscope: Path, page: Path) -> bool:
    worker = Path(__file__).with_name("lessons_worker.py")
    with ExitStack() as stack:
        servers = {}
        for version in VERSIONS:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="joinscope-oracle-"))
            servers[version] = start(stack, [environments / version / "bin" / "python", "-I", worker, folder])
        check = start(stack, [joinscope, "check", "--ask", page])
        assert check.stdout
        for question in check.stdout:
            server = servers[json.loads(question)["version"]]
            assert server.stdout
            if server.poll() is None:
                print(question, end="", file=server.stdin, flush=True)
            print(server.stdout.readline().strip() or DIED, file=check.stdin, flush=True)
        return check.wait() == 0


def confirm_lessons(environments: Path, joinscope: Path, pages: list[Path]) -> bool:
    confirmed = [confirm_lesson(environments, joinscope, page) for page in pages or sorted(LESSONS.glob("*.md"))]
    return all(confirmed)
