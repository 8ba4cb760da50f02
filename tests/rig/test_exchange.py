"""Order, rates, threads and wires, against what the difference equations give."""

import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import om2rt
from om2rt._config.reading import Place, Problems, default_node
from om2rt._rig import order
from om2rt._rig.plan import Module, Plan, Signal, Wire, new_signal

RAMP = """<source name="ramp" shape="ramp" {}>
<set name="duration" value="100"/><set name="amplitude" value="100"/></source>"""


def model(name, source, attributes="", **values):
    sets = "".join(f'<set name="{key}" value="{value}"/>' for key, value in values.items())
    return f'<model name="{name}" source="{source}.mo" {attributes}>{sets}</model>'


def wire(source, target, attributes=""):
    return f'<connect from="{source}" to="{target}" {attributes}/>'


def test_a_chain_is_passed_in_one_tick_however_it_is_declared(bench):
    modules = [model(f"g{i}", "Gain", k=i + 2) for i in range(4)] + [RAMP.format("")]
    wires = [wire("ramp.y", "g0.u"), *(wire(f"g{i}.y", f"g{i + 1}.u") for i in range(3))]
    for seed in range(3):
        parts = random.Random(seed).sample(modules + wires, 9)
        result = bench.record("".join(parts), 0.1)
        assert result["g3.y"] == pytest.approx(120 * result.time, rel=1e-14)


def test_feedback_is_a_sampled_loop_with_no_delay(bench):
    body = (
        model("p", "Lag", y0=1) + model("c", "Gain", k=-2) + wire("p.y", "c.u") + wire("c.y", "p.u")
    )
    result = bench.record(body, 0.2)
    held = math.exp(-0.1)
    assert result["p.y"] == pytest.approx((held - 2 * (1 - held)) ** np.arange(21), rel=2e-5)
    # The plant is asked twice: for y, and once c has answered, for gap.
    assert result["p.gap"] == pytest.approx(-3 * result["p.y"], rel=1e-14)


def test_an_algebraic_loop_is_reported_with_its_path_and_a_delay_breaks_it(bench):
    body = (
        model("p", "Lag")
        + model("c", "Gain")
        + wire("p.gap", "c.u")
        + "\n"
        + wire("c.y", "p.u", "{}")
    )
    ((line, problem),) = bench.problems(body.format(""))
    assert line == 2 and 'delay="true"' in problem
    assert "p.gap -> c.u -> c.y -> p.u -> p.gap" in problem
    result = bench.record(body.format('delay="true"') + '<set name="p.u" value="4"/>', 0.05)
    assert list(result["p.u"]) == [4, *result["c.y"][:-1]]


@settings(max_examples=150)
@given(st.randoms(use_true_random=False))
def test_any_wiring_is_either_ordered_or_has_a_loop(chance):
    node = default_node("connect", Place(None))
    plan = Plan(None, node)
    for name in "abcde"[: chance.randint(1, 5)]:
        signals = [new_signal(f"u{i}", "input") for i in range(2)]
        signals += [
            new_signal(f"y{i}", "algebraic", _follows=chance.randrange(4)) for i in range(2)
        ]
        plan.modules[name] = Module.of(name, node, "", signals)
    outputs = [Signal(m, v) for m in plan.modules.values() for v in m.outputs]
    for target in (Signal(m, v) for m in plan.modules.values() for v in m.inputs):
        if chance.random() < 0.7:
            plan.wires[target.name] = Wire(chance.choice(outputs), target, node)

    def needs(output):
        names = (
            f"{output.module.name}.u{i}" for i in range(2) if output.variable._follows >> i & 1
        )
        return {name for name in names if name in plan.wires}

    sources = {y.name: {plan.wires[u].source.name for u in needs(y)} for y in outputs}
    matrix = np.array([[b.name in sources[a.name] for b in outputs] for a in outputs])
    problems, fresh = Problems(), set()
    schedule = order.schedule(plan, problems)
    assert bool(problems) == np.linalg.matrix_power(matrix, len(outputs)).any()
    for item in () if problems else schedule:
        if isinstance(item, Wire):
            assert item.source.name in fresh and item.target.name not in fresh
            fresh.add(item.target.name)
        else:
            fresh |= {y.name for y in outputs if y.module is item and needs(y) <= fresh}
    assert problems or fresh == {*plan.wires, *sources}


def test_a_model_is_initialised_with_the_values_that_reach_it(bench):
    text = (
        "model Rest input Real u; output Real y; initial equation der(y) = 0; equation der(y) = "
        "u - y; end Rest;"
    )
    bench.write("Rest.mo", text)
    rig = bench.open(model("r", "Rest") + model("g", "Gain", u=2, k=3) + wire("g.y", "r.u"))
    assert rig["r.y"] == 6


def test_units_and_types_are_converted_and_arrays_wired(bench):
    rig = bench.open(
        '<source name="p" shape="constant" unit="bar"><set name="value" value="1.75"/></source>'
        '<source name="t" shape="constant" unit="degC"><set name="value" value="68 degF"/></source>'
        '<source name="on" shape="square" type="Boolean">'
        '<set name="frequency" value="10"/></source>'
        + model("a", "Kinds", a="{1,2}")
        + model("b", "Kinds")
        + "".join(wire(*ends) for ends in [("p.y", "a.p"), ("t.y", "a.T"), ("on.y", "b.on")])
        + wire("a.b", "b.a")
        + wire("a.high", "a.on")
    )
    rig.advance(35)
    assert (rig["a.p"], rig["a.T"]) == (1.75e5, pytest.approx(293.15, rel=1e-14))
    assert (rig["b.b"], rig["a.edges"], rig["b.edges"]) == ([4, 8], 1, 3)


def test_a_slow_source_is_held_or_extrapolated(bench):
    body = RAMP.format('step="40ms"') + "".join(model(name, "Gain") for name in "abc")
    body += wire("ramp.y", "a.u") + wire("ramp.y", "b.u", 'between="extrapolate"')
    result = bench.record(body + wire("ramp.y", "c.u", 'between="extrapolate" delay="true"'), 0.2)
    assert result["a.y"] == pytest.approx(np.arange(21) // 4 * 0.04)
    assert result["b.y"] == pytest.approx([0, 0, 0, 0, *result.time[4:]])
    assert result["c.y"][5:] == pytest.approx(result.time[5:])


def test_a_fast_module_takes_several_steps_on_held_or_extrapolated_inputs(bench):
    body = (
        RAMP.format("") + model("held", "Sum", 'step="1ms"') + model("smooth", "Sum", 'step="1ms"')
    )
    body += (
        model("slow", "Sum", 'step="50ms"') + wire("ramp.y", "held.u") + wire("ramp.y", "slow.u")
    )
    result = bench.record(body + wire("ramp.y", "smooth.u", 'between="extrapolate"'), 1)
    # Sums of rectangles under a ramp. The extrapolation has no slope yet in the first tick.
    ends = [result[f"{name}.y"][-1] for name in ("held", "slow", "smooth")]
    assert ends == pytest.approx([0.5 - 0.005, 0.5 - 0.025, 0.5 - 0.0005 - 45e-6], rel=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_threads_give_the_same_bits_as_one(bench, seed):
    def config(threads):
        chance = random.Random(seed)
        body = '<source name="n" shape="noise"/>' + model("m0", "Lag") + wire("n.y", "m0.u")
        for i in range(1, 7):
            step = chance.choice(["2ms", "10ms", "30ms", "70ms"])
            solver = chance.choice(["rk4", "am3", "rosenbrock", "dassl"])
            thread = f'thread="t{i % threads}"' if threads else ""
            body += model(f"m{i}", "Lag", f'step="{step}" solver="{solver}" {thread}', k=0.4, y0=i)
            source = chance.choice([f"m{chance.randrange(7)}.y", f"m{chance.randrange(i)}.gap"])
            body += wire(
                source, f"m{i}.u", chance.choice(["", 'delay="1"', 'between="extrapolate"'])
            )
        return body

    alone, *shared = (bench.record(config(threads), 20) for threads in (0, 1, 2))
    assert len(alone.time) == 2001 and alone["m0.y"].std() > 0.1
    for result in shared:
        assert all(result[name].tobytes() == alone[name].tobytes() for name in alone)


def test_a_model_in_a_rig_has_the_bits_of_an_instance(bench):
    result = bench.record(model("a", "Lag", 'solver="am4"', u=2, T="30ms"), 1)
    lag = om2rt.build(bench.folder / "Lag.mo")
    sim = lag.instantiate(solver="am4", step=0.01, inputs={"u": 2}, parameters={"T": 0.03})
    assert list(result["a.y"][1:]) == [sim.step() or sim["y"] for _ in range(100)]
