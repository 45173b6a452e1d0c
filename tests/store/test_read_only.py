"""On a storage that cannot be written, whatever only reads works, and no result is lost."""

import json
import os
import subprocess
import sys

import pytest
from helpers import ROOT, Result, files_in

# File modes bind root only once it has lost this capability.
BOUND_BY_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
SCRIPT = """
import json, sys
import graybox
from helpers import gray

results = {command: vars(gray(*command.split())) for command in sys.argv[1:]}
graybox.evaluate("rules", episodes=3), graybox.audit("rules", episodes=3)
graybox.check("rules", "never Push left when angle > 9"), graybox.export("rules", "html")
print(json.dumps(results))
"""
KEEPING = {
    "evaluate rules --episodes 7 --json": "score",
    "evaluate oracle --episodes 3": "score",
    "audit rules --episodes 3 --json": "audit",
    "show maps --captions": "captions",
}
READING = [
    "list",
    "show rules",
    "compare rules oracle --episodes 3",
    "export rules --format python",
    "export rules --output page.html",
    "report study",
]
MAKING = ["distill play cart", "explain oracle", "generate oracle 1M", "train CartPole-v1 PPO 1M"]


@pytest.mark.slow
def test_results_are_given_with_a_warning_and_new_work_is_refused_at_once(samples, storage):
    before, paths = files_in(storage), [storage, *storage.rglob("*")]
    command = [*BOUND_BY_MODES, sys.executable, "-c", SCRIPT, *KEEPING, *READING, *MAKING]
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    for path in paths:
        path.chmod(0o555)
    try:
        done = subprocess.run(command, cwd=storage.parent, env=env, capture_output=True, text=True)
    finally:
        for path in paths:
            path.chmod(0o755)
    assert done.returncode == 0, done.stderr
    results = {words: Result(**fields) for words, fields in json.loads(done.stdout).items()}
    for words, result in KEEPING.items():
        assert (results[words].code, bool(results[words].out)) == (0, True), results[words]
        assert f"The {result} could not be kept" in results[words].err
    assert len(results["evaluate rules --episodes 7 --json"].json["returns"]) == 7
    for words in READING:
        assert results[words].code == 0, results[words]
    for words in MAKING:
        assert "permissions" in results[words].refusal
    assert files_in(storage) == before
