"""Scores a binary on the shared cases and corpus, and fails if a score is below its minimum."""

import re
import subprocess
import sys

# For each suite, the minimum of each metric on its summary line.
MIN_SCORES: dict[str, dict[str, int]] = {
    "cases": {"right:": 27},
    "ll": {"accepted": 9809, "caught": 834},
    "ll23": {"accepted": 2266, "caught": 733},
    "fir": {"accepted": 722, "caught": 58},
}
MAX_MISLOCATED_ERRORS = 5
# The release whose verdicts each corpus holds.
LLVM_VERSIONS: dict[str, str] = {"ll": "22", "ll23": "23"}


def check_suite(irlens_path: str, suite: str) -> bool:
    command = [sys.executable, "../shared/tools/score.py", suite, "--irlens", irlens_path]
    if suite in LLVM_VERSIONS:
        command += ["--llvm-version", LLVM_VERSIONS[suite]]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    summary = output.splitlines()[-1]
    print(summary)
    scores = {metric: int(value) for metric, value in re.findall(r"(\S+) (\d+)", summary)}
    mislocated = re.search(r"\((\d+) away", summary)
    has_passed = (
        all(scores[metric] >= minimum for metric, minimum in MIN_SCORES[suite].items())
        and scores.get("crashes", 0) == 0
        and (mislocated is None or int(mislocated[1]) <= MAX_MISLOCATED_ERRORS)
    )
    if not has_passed:
        print(output)
    return has_passed


if __name__ == "__main__":
    results = [check_suite(sys.argv[1], suite) for suite in MIN_SCORES]
    sys.exit(not all(results))
