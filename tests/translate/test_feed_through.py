"""Which outputs follow which inputs at once, held against what a write does to an instance."""

from om2rt._description import free_inputs

MODEL = """
model Paths
  function twice input Real x; output Real y; algorithm
    y := 0; while y < 2 * x loop y := y + 0.25; end while; end twice;
  input Real u(start = 1), v(start = 1);
  input Boolean b;
  output Real direct = 2 * u, both = u * v, same = v, called = twice(u);
  output Real state(start = 0, fixed = true), jumping(start = 0, fixed = true);
  output Real late = delay(u, 0.5), root(start = 1);
  output Real switched = if v > 2 then 1 else 0, gated = if b then state + 1 else 0;
  output Real sampled(start = 0, fixed = true), timed(start = 0, fixed = true);
  output Real latched(start = 0, fixed = true), chained(start = 0, fixed = true);
  output Real clocked = hold(sample(u, Clock(0.25)));
equation
  der(state) = u;
  der(jumping) = 1;
  root ^ 3 + root = 2 * v;
  when b then reinit(jumping, 7); end when;
  when sample(0, 0.25) then sampled = u; end when;
  when time > 0.75 then timed = v; end when;
  when u > 2 then latched = v; end when;
  when pre(latched) > 0 then chained = 1; end when;
end Paths;
"""
EXPECTED = {
    **dict.fromkeys(("state", "late", "sampled", "timed", "clocked"), ""),
    **dict.fromkeys(("direct", "called"), "u"),
    **dict.fromkeys(("same", "root", "switched"), "v"),
    **dict.fromkeys(("both", "latched", "chained"), "uv"),
    **dict.fromkeys(("gated", "jumping"), "b"),
}


def test_feed_through(build_text, each_omc):
    model = build_text(MODEL)
    inputs = [variable.name for variable in free_inputs(model.variables.values())]
    masks = {name: model.variables[name]._follows for name in EXPECTED}
    found = {
        n: "".join(x for bit, x in enumerate(inputs) if m >> bit & 1) for n, m in masks.items()
    }
    assert {name: "".join(sorted(text)) for name, text in found.items()} == EXPECTED

    sim = model.instantiate(solver="rk4", step=0.25)
    sim.advance(0.5)
    before = {name: sim[name] for name in EXPECTED}
    sim.update({"u": 3.0, "v": 3.0, "b": True})
    assert {name for name in EXPECTED if sim[name] != before[name]} == {
        n for n in found if found[n]
    }
