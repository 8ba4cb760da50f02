"""Drives omc as an ordinary user: `python ordinary_user.py SCENE`. Root turns into nobody first."""

import encodings.utf_8_sig  # noqa: F401
import os
import pwd
import sys
from pathlib import Path

# The other user may be unable to read this Python's files, so all is imported beforehand.
import OMPython  # noqa: F401
import zmq  # noqa: F401

from om2rt import Error, _system
from om2rt._build import libraries, options, pipeline, source, workspace
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.session import Session, quote


def translate():
    omc, found = find_omc(), source.resolve("Plant.mo", None)
    loaded = workspace.Workspace(omc, found, libraries.SearchPath([], None, omc), print)
    values = options.Options.of(parameters={"n": 3})
    for message in pipeline.generate(loaded, "Plant", values, Path("out").absolute()):
        print(message)
    print(loaded.call(quote('é "\\\n')).strings())
    print("through OMPython:", loaded.session._client is not None)
    try:
        pipeline.generate(loaded, "Broken", options.Options(), Path("broken").absolute())
    except Error as error:
        print(error)
    # The session is left open, as by a careless caller.


def hang():
    session = Session(find_omc())
    try:
        session.call(f'system("touch {Path("hanging").absolute()}; sleep 600")')
    except (Error, KeyboardInterrupt) as error:
        print(repr(error), "alive:", session.alive)


if __name__ == "__main__":
    _system.c_sources()  # It is remembered, and the other user may be unable to find it.
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.setgroups([])
        os.setgid(nobody.pw_gid)
        os.setuid(nobody.pw_uid)
    {"translate": translate, "hang": hang}[sys.argv[1]]()
