"""FMUs around fmi_import/probe.c, with the capabilities and the faults that a test wants."""

import functools
import hashlib
import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

import fmpy

from om2rt._toolchain.tools import find_compiler

SOURCE = Path(__file__).parent / "fmi_import" / "probe.c"
PLATFORMS = {2: "linux64", 3: f"{os.uname().machine}-linux"}
WHOLE_TYPES = [f"{sign}Int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "U")]

_INPUT, _OUTPUT = 'causality="input"', 'causality="output"'
_STEPPED_IN, _STEPPED_OUT = (f'{side} variability="discrete"' for side in (_INPUT, _OUTPUT))
_FIXED, _TUNABLE = (f'causality="parameter" variability="{v}"' for v in ("fixed", "tunable"))
# In the order of probe.c: the name, the type, the variable's attributes, and those of its type.
_VARIABLES = [
    ("time", "Real", 'causality="independent"', ""),
    ("h", "Real", f'{_OUTPUT} initial="exact" description="Height"', 'start="1" unit="m"'),
    ("der(h)", "Real", "", 'derivative="{h}"'),
    ("v", "Real", 'initial="exact"', 'start="0"'),
    ("der(v)", "Real", "", 'derivative="{v}"'),
    ("z", "Real", f'{_OUTPUT} initial="exact"', 'start="0" declaredType="Voltage"'),
    ("der(z)", "Real", "", 'derivative="{z}"'),
    ("g", "Real", _FIXED, 'start="9.81"'),
    ("e", "Real", _TUNABLE, 'start="0.5"'),
    ("gain", "Real", _TUNABLE, 'start="1"'),
    ("twice", "Real", 'causality="calculatedParameter" variability="tunable"', ""),
    ("u", "Real", _INPUT, 'start="0" declaredType="Voltage"'),
    ("held", "Real", _STEPPED_IN, 'start="0"'),
    ("y", "Real", _OUTPUT, 'declaredType="Voltage"'),
    ("troubleAt", "Real", _FIXED, 'start="1e9" unit="s"'),
    ("finish", "Real", _FIXED, 'start="1e9" unit="s"'),
    ("resource", "Real", 'causality="calculatedParameter" variability="fixed"', ""),
    ("process", "Real", 'causality="calculatedParameter" variability="fixed"', ""),
    ("spread", "Real", "", ""),
    ("count", "Integer", _STEPPED_IN, 'start="0"'),
    ("echo", "Integer", _STEPPED_OUT, ""),
    ("ticks", "Integer", _STEPPED_OUT, ""),
    ("bounces", "Integer", _STEPPED_OUT, ""),
    ("trouble", "Integer", _FIXED, 'start="0"'),
    ("gear", "Enumeration", _STEPPED_IN, 'start="1" declaredType="Gear"'),
    ("mode", "Enumeration", _STEPPED_IN, 'start="0" declaredType="Mode"'),
    ("on", "Boolean", _STEPPED_IN, 'start="false"'),
    ("lit", "Boolean", _STEPPED_OUT, ""),
    ("label", "String", _STEPPED_IN, 'start="none"'),
    ("said", "String", _STEPPED_OUT, ""),
]
_REFERENCES = {row[0]: reference for reference, row in enumerate(_VARIABLES)}
_FOLLOWS = {"h": "", "z": "z", "y": "u held", "echo": "count gear mode", "ticks": "", "bounces": ""}
_FOLLOWS |= {"lit": "on", "said": "label"}
_DERIVATIVES = {"der(h)": "v", "der(v)": "", "der(z)": "z u"}
_ITEMS = {
    "Gear": '<Item name="low" value="1"/><Item name="high" value="2"/>',
    "Mode": '<Item name="off" value="0"/><Item name="boost" value="5"/>',
}
_VOLT = 'kg="1" m="2" s="-3" A="-1"'
_UNITS = f"""<UnitDefinitions><Unit name="m"><BaseUnit m="1"/></Unit>
<Unit name="s"><BaseUnit s="1"/></Unit>
<Unit name="V"><BaseUnit {_VOLT}/></Unit></UnitDefinitions>"""
_EXPERIMENT = '<DefaultExperiment stopTime="1" stepSize="0.01"/>'
TROUBLES = {
    name: i for i, name in enumerate(("error", "crash", "exit", "warn", "hang", "discard"), 1)
}


def _unknowns(tag, attribute, dependencies, numbers):
    return "".join(
        f'<{tag} {attribute}="{numbers[name]}" '
        f'dependencies="{" ".join(str(n) for n in sorted(map(numbers.get, known.split())))}"/>\n'
        for name, known in dependencies.items()
    )


def _description_2(interfaces):
    indices = {name: reference + 1 for name, reference in _REFERENCES.items()}
    variables = "".join(
        f'<ScalarVariable name="{name}" valueReference="{reference}" {outer}>'
        f"<{kind} {inner.format(**indices)}/></ScalarVariable>\n"
        for reference, (name, kind, outer, inner) in enumerate(_VARIABLES)
    )
    types = "".join(
        f'<SimpleType name="{name}"><Enumeration>{items}</Enumeration></SimpleType>'
        for name, items in _ITEMS.items()
    )
    return f"""<fmiModelDescription fmiVersion="2.0" modelName="Probe" guid="{{probe}}"
numberOfEventIndicators="1">{interfaces}{_UNITS}<TypeDefinitions>{types}
<SimpleType name="Voltage"><Real unit="V" min="-5" max="5"/></SimpleType></TypeDefinitions>
{_EXPERIMENT}<ModelVariables>{variables}
<ScalarVariable name="height" valueReference="1"><Real/></ScalarVariable></ModelVariables>
<ModelStructure><Outputs>{_unknowns("Unknown", "index", _FOLLOWS, indices)}</Outputs>
<Derivatives>{_unknowns("Unknown", "index", _DERIVATIVES, indices)}</Derivatives>
</ModelStructure></fmiModelDescription>"""


def _description_3(interfaces):
    rows = []
    for reference, (name, kind, outer, inner) in enumerate(_VARIABLES):
        tag = {"Real": "Float64", "Integer": "Int32"}.get(kind, kind)
        inside = '<Alias name="height"/>' * (name == "h")
        if name == "label":
            inner, inside = "", '<Start value="none"/>'
        attributes = f'valueReference="{reference}" {outer} {inner.format(**_REFERENCES)}'
        rows.append(f'<{tag} name="{name}" {attributes}>{inside}</{tag}>')
    echoes = ""
    for number, tag in enumerate([*WHOLE_TYPES, "Float32", "Binary"]):
        at = 40 + 2 * number
        start = '><Start value=""/>' if tag == "Binary" else ' start="0">'
        rows.append(f'<{tag} name="in{tag}" valueReference="{at}" {_STEPPED_IN}{start}</{tag}>')
        rows.append(f'<{tag} name="out{tag}" valueReference="{at + 1}" {_STEPPED_OUT}/>')
        echoes += f'<Output valueReference="{at + 1}" dependencies="{at}"/>'
    types = "".join(f'<EnumerationType name="{n}">{i}</EnumerationType>' for n, i in _ITEMS.items())
    sized, newline = '<Dimension valueReference="30"/></Float64>', "\n"
    return f"""<fmiModelDescription fmiVersion="3.0" modelName="Probe"
instantiationToken="{{probe}}">
{interfaces.replace("FMUstate", "FMUState")}{_UNITS}<TypeDefinitions>{types}
<Float64Type name="Voltage" unit="V" min="-5" max="5"/></TypeDefinitions>
{_EXPERIMENT}<ModelVariables>{newline.join(rows)}
<UInt64 name="n" valueReference="30" causality="structuralParameter" variability="fixed" start="2"/>
<Float64 name="w" valueReference="31" {_TUNABLE} start="1 2">{sized}
<Float64 name="q" valueReference="32">{sized}
<Float64 name="der(q)" valueReference="33" derivative="32">{sized}</ModelVariables>
<ModelStructure>{_unknowns("Output", "valueReference", _FOLLOWS, _REFERENCES)}{echoes}
{_unknowns("ContinuousStateDerivative", "valueReference", _DERIVATIVES, _REFERENCES)}
<ContinuousStateDerivative valueReference="33" dependencies="32"/>
<EventIndicator valueReference="1"/></ModelStructure></fmiModelDescription>"""


def description(version, interfaces=("me", "cs"), sources=False, **flags):
    """Return the text. `flags` are capabilities, spelt as in FMI 2."""
    flags = {"canGetAndSetFMUstate": True, "canSerializeFMUstate": True} | flags
    own = {"canHandleVariableCommunicationStepSize": True}
    own |= {"hasEventMode": True} if version == 3 else {}
    own = {name: flags.pop(name, default) for name, default in own.items()}
    listed = '<SourceFiles><File name="all.c"/></SourceFiles>' * (sources and version == 2)
    elements = {"me": ("ModelExchange", flags), "cs": ("CoSimulation", flags | own)}
    text = ""
    for tag, values in (elements.get(key, ("ScheduledExecution", {})) for key in interfaces):
        attributes = " ".join(f'{name}="{str(value).lower()}"' for name, value in values.items())
        text += f'<{tag} modelIdentifier="probe" {attributes}>{listed}</{tag}>\n'
    return (_description_2 if version == 2 else _description_3)(text)


@functools.cache
def library(version, *options):
    """Return the bytes of the compiled probe."""
    headers = Path(fmpy.__file__).parent / "c-code"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "probe.so")
        words = ["-shared", "-fPIC", f"-DVERSION={version}", f"-I{headers}", "-o", output]
        subprocess.run([*find_compiler(), *words, SOURCE, *options, "-lm"], check=True)
        return output.read_bytes()


def files(version, **options):
    """Return the files of an FMU with a binary, by their names."""
    once = ["-DONLY_ONCE"] * options.get("canBeInstantiatedOnlyOncePerProcess", False)
    return {
        "modelDescription.xml": description(version, **options),
        f"binaries/{PLATFORMS[version]}/probe.so": library(version, *once),
        "resources/number.txt": "42",
    }


def pack(path, members):
    """Write a ZIP archive, and return its path."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def probe(version, **options):
    """Return the path of an FMU. Equal ones are made once in a run, and so imported once."""
    name = hashlib.sha256(repr((version, options)).encode()).hexdigest()[:16]
    path = Path(os.environ["OM2RT_TEST_SOURCES"], name, "Probe.fmu")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        pack(path.with_suffix(f".{os.getpid()}"), files(version, **options)).replace(path)
    return path
