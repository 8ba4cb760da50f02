"""docs/first-rig.md, done as it says: its files are saved, and its commands are run."""

import re
from xml.etree import ElementTree

import manual
import numpy as np
import pytest

import om2rt
from om2rt._cli import main

TEXT = manual.read(manual.ROOT / "docs" / "first-rig.md")


def test_the_first_rig_does_what_its_page_says(tmp_path, monkeypatch, capfd, serve):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # or `main` would leave it set
    for name, content in manual.saved_files(TEXT).items():
        (tmp_path / name).write_text(content, encoding="utf-8")

    said = {}
    for line in manual.shell_lines(TEXT):
        (words,) = manual.commands(line)
        if words == ["run", "drive.xml"]:
            continue  # It waits for a driver, below.
        status = main(words)
        said[words[0], status] = "".join(capfd.readouterr())
        assert status == int("exits with 1" in line), said[words[0], status]

    # The top speed is where the limiter cuts the fuel: within 3% below 6500 rpm.
    top = float(re.search(r"^ +speed +(\S+)", said["simulate", 0], re.MULTILINE)[1])
    assert 0.97 < top / (6500 * np.pi / 30 / 5 * 0.14) < 1
    assert (tmp_path / "kart.png").read_bytes().startswith(b"\x89PNG")

    cases = list(ElementTree.parse("results.xml").iter("testcase"))
    assert len(cases) == 3 and not any(case.find("failure") is not None for case in cases)
    rows = np.genfromtxt("test.csv", delimiter=",", names=True)
    assert rows["kartspeed"].max() == pytest.approx(50 / 3.6, rel=0.02)
    assert rows["kartspeed"][-1] < 0.1
    assert "50 km/h within 7 s" in said["run", 1]

    assert (tmp_path / "kart" / "Kart.h").exists()

    # It is driven with the platform that the page's last table adds.
    more = "".join(re.findall(r"`(<(?:motion|connect) .+?/>)`", TEXT))
    drive = tmp_path / "drive.xml"
    drive.write_text(drive.read_text().replace("</rig>", f"{more}</rig>"))
    served = serve("drive.xml", "--paused", "--fast")
    with om2rt.connect(served.url) as rig:
        rig["kart.throttle"] = 1
        rig.advance("3s")
        assert rig["kart.x"] > 5
        assert rig["platform.cue[5]"] < -0.02  # The deck leans back, as the kart pulls away.
