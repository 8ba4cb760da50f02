"""JUnit XML, which CI servers show."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    seconds: float
    outcome: str = ""  # "failure", "error" or "skipped", unless it has passed
    kind: str = ""  # of a failure or an error
    message: str = ""  # its first line is the headline
    details: str = ""  # in place of the message, under the headline


def document(name: str, cases: Sequence[Case]) -> str:
    """Return a file with one suite."""
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    counts = Counter(case.outcome for case in cases)
    totals = {
        "name": name,
        "tests": str(len(cases)),
        "failures": str(counts["failure"]),
        "errors": str(counts["error"]),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(counts["skipped"]))
    for case in cases:
        about = {"classname": case.group, "name": case.name, "time": f"{case.seconds:.3f}"}
        element, headline = SubElement(suite, "testcase", about), case.message.partition("\n")[0]
        if case.outcome == "skipped":
            SubElement(element, "skipped", message=headline)
        elif case.outcome:
            problem = SubElement(element, case.outcome, type=case.kind, message=headline)
            problem.text = case.details or case.message
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
