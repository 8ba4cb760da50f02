"""The text of SSP files."""

from probe_fmus import pack, probe

_BASE = "http://ssp-standard.org/SSP1/SystemStructure"
NAMESPACES = (
    f'xmlns="{_BASE}Description" xmlns:c="{_BASE}Common" xmlns:v="{_BASE}ParameterValues" '
    f'xmlns:m="{_BASE}ParameterMapping"'
)
_VOLT = 'kg="1" m="2" s="-3" A="-1"'
# No table of units knows these names.
UNITS = (
    f'<c:Unit name="tiny"><c:BaseUnit {_VOLT} factor="0.001"/></c:Unit>'
    f'<c:Unit name="raised"><c:BaseUnit {_VOLT} offset="10"/></c:Unit>'
    '<c:Unit name="span"><c:BaseUnit m="1" factor="0.25"/></c:Unit>'
)


def description(system, after=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<SystemStructureDescription {NAMESPACES} version="1.0" name="Test">\n{system}\n'
        f"<Units>{UNITS}</Units>{after}</SystemStructureDescription>\n"
    )


def _wrapped(tag, *parts):
    return f"<{tag}>\n{''.join(parts)}</{tag}>\n" if parts else ""


def _head(connectors, bindings):
    return _wrapped("Connectors", *connectors) + _wrapped("ParameterBindings", *bindings)


def system(name, elements=(), connections=(), connectors=(), bindings=(), more="", attributes=""):
    inside = _wrapped("Elements", *elements) + _wrapped("Connections", *connections)
    return (
        f'<System name="{name}" {attributes}>{_head(connectors, bindings)}{inside}{more}</System>'
    )


def component(name, bindings=(), source="resources/two.fmu", attributes="", connectors=()):
    head = _head(connectors, bindings)
    return f'<Component name="{name}" source="{source}" {attributes}>{head}</Component>\n'


def connector(name, kind, unit=None, type_="Real"):
    unit = f' unit="{unit}"' if unit else ""
    return f'<Connector name="{name}" kind="{kind}"><c:{type_}{unit}/></Connector>\n'


def connection(start, end, inside="", attributes=""):
    for side, name in (("start", start), ("end", end)):
        element, _, own = name.rpartition(".")
        attributes += f' {side}Element="{element}"' * bool(element) + f' {side}Connector="{own}"'
    return f"<Connection {attributes}>{inside}</Connection>\n"


def line(factor, offset=0):
    return f'<c:LinearTransformation factor="{factor}" offset="{offset}"/>'


def parameter_set(values):
    """A value is a number, or the text of its element."""
    rows = (
        f'<v:Parameter name="{name}">'
        + (f"<v:{value}/>" if isinstance(value, str) else f'<v:Real value="{value}"/>')
        + "</v:Parameter>\n"
        for name, value in values.items()
    )
    return (
        f'<v:ParameterSet {NAMESPACES} version="1.0" name="values">'
        f"{_wrapped('v:Parameters', *rows)}<v:Units>{UNITS}</v:Units></v:ParameterSet>"
    )


def binding(values=None, attributes="", mapping=""):
    inline = _wrapped("ParameterValues", parameter_set(values)) if values else ""
    return f"<ParameterBinding {attributes}>{inline}{mapping}</ParameterBinding>\n"


def package(path, text, more=None):
    """Write a package that has the probe, in FMI 2 and in FMI 3."""
    fmus = {f"resources/{n}.fmu": probe(v).read_bytes() for v, n in ((2, "two"), (3, "three"))}
    return pack(path, {"SystemStructure.ssd": text, **fmus, **(more or {})})
