"""Recording real ClickHouse's answers to a conformance script."""

import json
import re
from contextlib import closing
from pathlib import Path

from .engines import NEW, OLD, ClickHouse

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_QUOTED = r"""'(?:\\.|[^'\\])*'|"[^"]*"|`[^`]*`"""


def statements(script: str) -> list[str]:
    bare = re.sub(f"({_QUOTED})|{_COMMENT}", lambda found: found[1] or " ", script, flags=re.DOTALL)
    pieces = re.findall(f"(?:{_QUOTED}|[^;])+", bare, flags=re.DOTALL)
    return [piece.strip() for piece in pieces if piece.strip()]


def record(environments: Path, script: Path) -> Path:
    """Writes NAME.expected.jsonl beside NAME.sql. A name that ends in .24.8 is for that version."""
    version = OLD if script.stem.endswith(f".{OLD}") else NEW
    asked = statements(script.read_text())
    with closing(ClickHouse(environments, version)) as clickhouse:
        # The conformance test runs on one thread too.
        answers = clickhouse.run(["SET max_threads = 1"], asked)
    expected = script.with_suffix(".expected.jsonl")
    # Joinscope words an EXPLAIN in its own way.
    outputs = [
        None if sql.upper().startswith("EXPLAIN") else each.output for sql, each in zip(asked, answers, strict=True)
    ]
    lines = [json.dumps({"output": output, "error": each.error}) for output, each in zip(outputs, answers, strict=True)]
    expected.write_text("".join(f"{line}\n" for line in lines))
    return expected
