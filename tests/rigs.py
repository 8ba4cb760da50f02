"""Small models and modules, and the way from the text of a config to a running rig."""

import socket
from pathlib import Path

import om2rt
from om2rt._rig import loading
from om2rt._rig.plan import Request
from om2rt._rig.rig import Rig

EXAMPLES = Path(__file__).parents[1] / "examples"
MODELS = {
    "Lag": """
model Lag "A first-order lag"
  parameter Real T(unit = "s") = 0.1 "Time constant";
  parameter Real k = 1 "Gain";
  parameter Real y0 = 0 "Initial response";
  parameter Real limit = 1e9;
  parameter Real finish = 1e9;
  input Real u(unit = "V", start = 0, min = -5, max = 5) "Supply";
  output Real y(unit = "V", start = y0, fixed = true) "Response";
  output Real gap(unit = "V") = k * u - y "What the response lacks";
  Real square = y ^ 2 "Square of the response";
equation
  T * der(y) = gap;
  assert(y < limit, "y is over the limit");
  when time > finish then
    terminate("Enough");
  end when;
end Lag;""",
    "Gain": """
model Gain
  parameter Real k = 1;
  input Real u;
  output Real y = k * u;
end Gain;""",
    "Sum": """
model Sum "The integral of its input"
  input Real u;
  output Real y(start = 0, fixed = true);
equation
  der(y) = u;
end Sum;""",
    "Kinds": """
model Kinds "An input of each kind"
  type Gear = enumeration(reverse, neutral, drive);
  parameter Integer n = 2;
  parameter Real w[n] = fill(1, n);
  input Real p(unit = "Pa", min = 0, max = 2e5, start = 1e5) "Pressure";
  input Real T(unit = "K", start = 300);
  input Real a[2];
  input Boolean on "Main switch";
  input Integer count(min = 0, max = 5);
  input Gear gear(start = Gear.neutral);
  output Real b[2] = 2 * a;
  output Real total = sum(w);
  output Boolean high = p > 1.5e5;
  output Integer edges(start = 0, fixed = true);
  output Integer code = 10 * Integer(gear) + count;
equation
  when on then
    edges = pre(edges) + 1;
  end when;
end Kinds;""",
}


def free_ports(count=1):
    """Return UDP ports on the loopback address that nothing uses now."""
    sockets = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(count)]
    for each in sockets:
        each.bind(("127.0.0.1", 0))
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Bench:
    """A folder for configs, in which each of MODELS can be named as NAME.mo."""

    def __init__(self, folder, source_file):
        self.folder = folder
        self.rigs = []
        for name, text in MODELS.items():  # links, so that all tests share the builds
            (folder / f"{name}.mo").symlink_to(source_file(text))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def config(self, body, attributes='step="10ms"', name="rig.xml"):
        """Save a config, whose body begins in line 1."""
        return self.write(name, f"<rig {attributes}>{body}</rig>")

    def plan(self, *config, **more):
        return loading.load(Request(self.config(*config, **more)))

    def problems(self, *config, **more):
        found = loading.check(Request(self.config(*config, **more)))[1]
        return [(place.line, text) for place, text in found]

    def open(self, *config, speed=0, **more):
        self.rigs.append(Driver(self.plan(*config, **more), speed))
        return self.rigs[-1]

    def record(self, body, stop, step="10ms"):
        """Run a config to its end, and return the recording of its principal signals."""
        with self.open(f'{body}<recorder file="r.om2rec"/>', f'step="{step}" stop="{stop}"') as rig:
            rig.run()
            status = rig.wait_until_still()
            assert status.phase == "ended", status.message
        return om2rt.read_recording(self.folder / "r.om2rec")


class Driver(Rig):
    def __getitem__(self, name):
        signals, shape = self.plan.select(name)
        return self.read(signals) if shape else self.read(signals)[0]

    def advance(self, ticks):
        self.run(ticks)
        return self.wait_until_still()
