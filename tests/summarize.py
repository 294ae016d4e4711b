"""Adds up JUnit reports: names what failed and what was skipped, and ends with one line of totals."""

import sys
from collections import Counter
from xml.etree import ElementTree


def summarize(paths: list[str]) -> int:
    passed = failed = 0
    skipped: Counter[str] = Counter()
    for case in (case for path in paths for case in ElementTree.parse(path).iter("testcase")):
        skip = case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            failed += 1
            print(f"Failed: {case.get('classname')} {case.get('name')}")
        elif skip is not None:
            skipped[skip.get("message") or str(case.get("name"))] += 1
        else:
            passed += 1
    for reason, count in sorted(skipped.items()):
        print(f"Skipped {count}: {reason}")
    print(f"{passed} passed, {failed} failed, {skipped.total()} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(summarize(sys.argv[1:]))
