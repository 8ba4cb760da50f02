"""Seeded random models whose results are well defined, so that any difference is a fault.

A model grows block by block. Conditions see only earlier blocks, so nothing chatters. Values stay
near 1, every state is damped, and every loop has one solution.
"""

import random

SMOOTH = (
    "({a} + {b})",
    "({a} - {b})",
    "(-{a})",
    "({k} * {a})",
    "({a} * cos({b}))",
    "sin({a} + {k})",
    "atan({a} * {b})",
    "({a} / (1.5 + sin({b})))",
    "(sqrt(1 + {a} ^ 2) - 1)",
    "exp(-{a} ^ 2)",
    "log(2 + cos({a}))",
    "(sin({a}) ^ 3)",
    "((2 + sin({a})) ^ {k})",
    "atan2({a}, 2 + cos({b}))",
    # What an optimiser may share, fold, or move to where it has no value.
    "(sin({a}) * cos({a}) + {b} * sin({a}))",
    "({a} * zero + {b} * one)",
    "({a} / one - (zero - {b}))",
    "(if zero > 0 then {a} / zero else {b})",
    "(if flag then {a} else {b})",
    "({a} * count / 3)",
)
KINKED = (
    "abs({a})",
    "min({a}, {b})",
    "max({a}, {k})",
    "noEvent(if {a} > 0 then {a} * sqrt({a}) else 0)",
    "noEvent(if {a} > 1 then log({a}) else {a} - 1)",
)


class _Part:
    """One random model."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.functions, self.declarations, self.equations, self.sections = [], [], [], []
        self.reals, self.integers, self.booleans, self.callable = ["time"], ["count"], [], []
        self.named = 0
        self.declarations += [
            "parameter Real zero = 0, one = 1;",
            f"parameter Integer count = {self.random.randint(1, 4)};",
            f"parameter Boolean flag = {self.random.choice(['true', 'false'])};",
            f"parameter Real p = {self.number()}, q = {self.number()};",
        ]
        self.parameters = ["p", "q"]
        for _ in range(2):
            self.parameters.append(self.declare("parameter Real", f" = {self.of(self.parameters)}"))
        self.reals.append(self.declare("Real", f" = sin({self.number(3, 8)} * time + p)"))
        blocks = [self.chain, self.states, self.linear_loop, self.nonlinear_loop, self.function]
        blocks += [self.bounce, self.sampler, self.logic, self.algorithm, self.array, self.stairs]
        blocks += [self.branches, self.limiter, self.register, self.clocked, self.rotation]
        blocks += [self.rod]
        for block in [self.states, *self.random.choices(blocks, k=self.random.randint(4, 8))]:
            block()

    def text(self, name):
        self.random.shuffle(self.equations)
        lines = [*self.functions, *self.declarations, "equation", *self.equations, *self.sections]
        return "\n  ".join([f"model {name}", *lines]) + f"\nend {name};\n"

    def number(self, low=-1.0, high=1.0):
        return f"({self.random.uniform(low, high):.4f})"

    def name(self):
        self.named += 1
        return f"v{self.named}"

    def declare(self, kind, rest=""):
        name = self.name()
        self.declarations.append(f"{kind} {name}{rest};")
        return name

    def started(self, kind, start):
        return self.declare(kind, f"(start = {start}, fixed = true)")

    def of(self, names, depth=2, forms=SMOOTH):
        """Return a continuous expression of some names."""
        if depth == 0 or self.random.random() < 0.15:
            return self.random.choice(names)
        a, b = (self.of(names, depth - 1, forms) for _ in range(2))
        return self.random.choice(forms).format(a=a, b=b, k=self.number())

    def known(self, depth=2):
        """Return any expression of the earlier blocks."""
        choice = self.random.random()
        if choice < 0.15 and depth:
            return f"(if {self.condition()} then {self.known(depth - 1)} else {self.known(0)})"
        if choice < 0.4 and depth and self.callable:
            arguments = [self.known(depth - 1), self.known(0), self.random.choice(self.integers)]
            return f"{self.random.choice(self.callable)}({', '.join(arguments)})"
        return self.of(self.reals * 2 + self.parameters, depth, SMOOTH + KINKED)

    def relation(self):
        signal = f"{self.random.choice(self.reals)} + {self.number(0.3, 1)} * time"
        return f"{signal} {self.random.choice(['<', '<=', '>', '>='])} {self.number(0, 1)}"

    def condition(self):
        first = self.relation()
        second = self.random.choice([self.relation(), *self.booleans])
        whole = f"mod({self.random.choice(self.integers)}, 3) == 1"
        timed = f"time > {self.number(0.1, 0.9)}"
        choices = [first, second, timed, f"{first} and not ({second})", f"{whole} or {first}"]
        return self.random.choice(choices)

    def chain(self):
        for _ in range(self.random.randint(1, 3)):
            value, name = self.known(3), self.declare("Real")
            forms = ["{y} = atan({x});", "2 * {y} + p = atan({x});", "{y} = -{last};"]
            self.equations.append(
                self.random.choice(forms).format(y=name, x=value, last=self.reals[-1])
            )
            self.reals.append(name)

    def states(self):
        starts = [self.number(), *self.parameters]
        own = [self.started("Real", self.random.choice(starts)) for _ in range(self.size())]
        for x in own:
            feedback = f"sin({self.of(own + self.parameters)})"
            drive = f"2 * atan({self.known()})"
            self.equations.append(f"der({x}) = {feedback} - {self.number(1, 4)} * {x} + {drive};")
        self.reals += own

    def size(self, least=1):
        return self.random.randint(least, 3)

    def loop(self, own_term, coupling):
        """Add diagonally dominant equations, half the time in the feedback path of a state."""
        own = [self.declare("Real") for _ in range(self.size(2))]
        state = [self.started("Real", self.number())] if self.random.random() < 0.5 else []
        for at, y in enumerate(own):
            others = [own[at - 1], *self.random.sample(own, 1)]
            terms = [own_term(y), *map(coupling, others), *state]
            self.equations.append(f"{' + '.join(terms)} = 3 * atan({self.known()});")
        self.equations += [f"der({x}) = {own[0]} - 2 * {x};" for x in state]
        self.reals += own + state

    def linear_loop(self):
        def coupling(y):
            factors = [self.number(0.5, 1), f"(0.7 + 0.3 * cos({self.known(0)}))"]
            return f"{self.random.choice(factors)} * {y}"

        self.loop(lambda y: f"(4 + sin({self.known(1)})) * {y}", coupling)

    def nonlinear_loop(self):
        self.loop(
            lambda y: self.random.choice([f"3 * {y} + {y} ^ 3", f"3 * {y} + exp({y})", f"4 * {y}"]),
            lambda y: f"{self.random.choice(['sin', 'tanh', 'atan'])}({y} + {self.number()})",
        )

    def function(self):
        def value():
            return f"sin({self.of(['a', 'b', 'y', 't'], forms=SMOOTH[:14] + KINKED[:3])})"

        limit = self.number()
        statements = [
            f"for i in 1:mod(n, 4) loop y := 0.5 * y + {value()} / i; end for;",
            f"if a > {limit} then y := y + (a - {limit}) * {value()}; end if;",
            f"if n > 2 then t := {value()}; elseif n == 1 then return; else y := -y; end if;",
            f"k := n; while k > 1 loop k := div(k, 2); t := {value()}; y := y - t / 2; end while;",
            f"for i in 3:-1:1 loop w[i] := {value()}; if i == n then break; end if; end for;",
            "y := y / 2 + w * {t, 0.3, b} / 3;",
            f"(t, ) := both({value()}, y);",
        ]
        if not self.callable:
            self.functions.append(
                "function both input Real a, b; output Real sum, gap;"
                " algorithm sum := (a + b) / 2; gap := a - b; end both;"
            )
        name = self.name()
        self.functions += [
            f"function {name} input Real a, b; input Integer n; output Real y = sin(a);",
            "protected Real t = cos(b); Real w[3] = {a, 1, b}; Integer k;",
            "algorithm",
            *self.random.choices(statements, k=4),
            f"end {name};",
        ]
        self.callable.append(name)
        self.chain()

    def bounce(self):
        x, hits = self.started("Real", self.number(0, 0.5)), self.started("Integer", 0)
        self.equations += [
            f"der({x}) = 3 + sin({self.known()});",
            f"when {x} > 1 then reinit({x}, 0.4 * sin({self.known(0)}) - 0.1 * pre({x}));"
            f" {hits} = pre({hits}) + 1; end when;",
        ]
        self.reals.append(x)
        self.integers.append(hits)

    def sampler(self):
        held, ticks = self.started("discrete Real", self.number()), self.started("Integer", 0)
        start = self.random.choice(["0", "0.1", self.number(0, 0.3)])
        period = self.random.choice(["0.13", "0.26", self.number(0.1, 0.4)])
        self.equations.append(
            f"when sample({start}, {period}) then {held} = 0.5 * pre({held}) + sin({self.known()});"
            f" {ticks} = pre({ticks}) + {self.random.randint(1, 2)}; end when;"
        )
        self.reals.append(held)
        self.integers.append(ticks)

    def logic(self):
        on = self.started("Boolean", self.random.choice(["true", "false"]))
        latched, n = self.started("discrete Real", 0), self.started("Integer", 1)
        rule = [self.condition(), f"{self.relation()} or pre({on}) and {self.relation()}"]
        self.equations += [
            f"{on} = {self.random.choice(rule)};",
            f"when {on} then {latched} = sin({self.known()}); {n} = pre({n}) + 1;"
            f" elsewhen {{not {on}, {self.relation()}}} then {latched} = pre({latched}) / 2;"
            f" {n} = pre({n}) + 2; end when;",
        ]
        self.reals.append(latched)
        self.integers.append(n)
        self.booleans.append(on)

    def algorithm(self):
        y = self.declare("Real")
        self.sections += [
            "algorithm",
            f"{y} := atan({self.known()});",
            f"for i in 1:count loop {y} := sin({y} + i * {self.known(0)}); end for;",
            f"if {self.condition()} then {y} := {y} * cos({self.known(1)}); end if;",
        ]
        self.reals.append(y)

    def array(self):
        n = self.size(2)
        x = self.declare("Real", f"[{n}](each start = p, each fixed = true)")
        self.equations += [
            f"der({x}[1]) = 3 * atan({self.known()}) - 2 * {x}[1];",
            f"for i in 2:{n} loop der({x}[i]) = i * ({x}[i - 1] - {x}[i]); end for;",
        ]
        index = f"1 + mod({self.random.choice(self.integers)}, {n})"
        self.reals += [f"{x}[{n}]", self.declare("Real", f" = {x}[{index}] + sum({x}) / {n}")]

    def rod(self):
        """Add a run of like equations that is long enough to become a loop in C."""
        n = self.random.randint(19, 24)
        gain = self.declare("parameter Real", f"[{n}] = {{1 + p / i for i in 1:{n}}}")
        x = self.declare("Real", f"[{n}](start = sin(1:{n}), each fixed = true)")
        flow = self.declare("Real", f"[{n}]")
        near = [f"{x}[i]", f"{x}[i - 1]", f"{x}[{n + 1} - i]", f"{x}[1]", f"{gain}[i]", "(i / 20)"]
        near += [self.random.choice(self.reals), "q"]
        self.equations += [
            f"{flow}[1] = atan({self.known(1)}); der({x}[1]) = {flow}[1] - {x}[1];",
            f"for i in 2:{n} loop {flow}[i] = sin({self.of(near, forms=SMOOTH + KINKED)});"
            f" der({x}[i]) = {flow}[i - 1] - {flow}[i] / 2 - {gain}[i] * {x}[i]; end for;",
        ]
        self.reals.append(f"{x}[{n - 1}]")

    def branches(self):
        a, b = self.declare("Real"), self.declare("Real")
        first, second, third = (f"atan({self.known(1)})" for _ in range(3))
        self.equations.append(
            f"if {self.condition()} then {a} = {first}; {b} = {a} * {a};"
            f" elseif {self.relation()} then {a} + {b} = {second}; {a} - 2 * {b} = q;"
            f" else {b} = {third}; {a} = 1 - {b}; end if;"
        )
        self.reals += [a, b]

    def limiter(self):
        """Add a loop with relations inside it."""
        error, y, limit = self.declare("Real"), self.declare("Real"), self.number(0.2, 0.6)
        drive = f"sin({self.number(3, 8)} * time) + 0.3 * sin({self.known(1)})"
        self.equations += [
            f"{error} = {drive} - {self.number(0.2, 0.8)} * {y};",
            f"{y} = if {error} > {limit} then {limit} elseif {error} < -0.3 then -0.3"
            f" else {error};",
        ]
        self.reals.append(y)

    def register(self):
        """Add an array that goes through a function and back at each sample."""
        name, mean = self.name(), self.started("discrete Real", 0)
        line = self.declare("discrete Real", "[3](each start = q, each fixed = true)")
        self.functions.append(
            f"function {name} input Real old[:], x; output Real mean = sum(old) / size(old, 1);"
            " output Real new[size(old, 1)]; algorithm for i in 1:size(old, 1) loop"
            f" new[i] := if i == 1 then sin(x) else old[i - 1]; end for; end {name};"
        )
        self.equations.append(
            f"when sample({self.number(0, 0.2)}, {self.number(0.1, 0.3)}) then"
            f" ({mean}, {line}) = {name}(pre({line}), {self.known(1)}); end when;"
        )
        self.reals += [mean, f"{line}[2]"]

    def clocked(self):
        y = self.declare("Real", f"(start = {self.number()})")
        sampled = f"sample({self.of(self.reals + self.parameters)}, Clock({self.number(0.1, 0.3)}))"
        self.equations.append(f"{y} = 0.5 * previous({y}) + sin({sampled});")
        self.reals.append(self.declare("Real", f" = hold({y})"))

    def rotation(self):
        """Add sums of products with shared factors, as in mechanics."""
        turns = []
        for _ in range(2):
            angle = self.declare("Real", f" = atan({self.known(1)})")
            turns.append(f"[cos({angle}), -sin({angle}); sin({angle}), cos({angle})]")
        stretch = f"[{self.random.choice(self.parameters)}, zero; zero, one]"
        vector = f"{{{self.known(0)}, {self.number()}}}"
        y = self.declare("Real", f"[2] = {turns[0]} * {stretch} * {turns[1]} * {vector}")
        self.reals += [f"{y}[1]", f"{y}[2]"]

    def stairs(self):
        ramp = f"{self.number(2, 4)} * time + 0.2 * sin({self.known(0)}) + {self.number()}"
        form = self.random.choice(["floor({}) / 4", "ceil({}) / 4", "mod({}, 0.9)", "div({}, 1.1)"])
        self.reals.append(self.declare("Real", f" = {form.format(ramp)}"))


def random_model(seeds):
    """Return the text of a model `Random`, which has a component `m<seed>` for each seed."""
    parts = "".join(_Part(seed).text(f"Part{seed}") + f"Part{seed} m{seed};\n" for seed in seeds)
    experiment = "annotation(experiment(StopTime = 1, Interval = 0.004));"
    return f"model Random\n{parts}{experiment}\nend Random;\n"


def other_parameters(seeds):
    """Return new values for the parameters that omc leaves tunable."""
    values = {}
    for seed in seeds:
        draw = random.Random(-seed).uniform
        values |= {f"m{seed}.{name}": round(draw(-1, 1), 4) for name in ("p", "q")}
        values[f"m{seed}.one"] = round(draw(0.5, 1.5), 4)
    return values
