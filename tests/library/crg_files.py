"""Writes OpenCRG files."""

import numpy as np


def crg(heights, across, step=1.0, form="LRFI", road="", more="", numbered=False, **channels):
    """Return a file. `channels` has phi, slope and banking, with a value for each row."""
    names = [f"reference line {name},{'rad' if name == 'phi' else 'm/m'}" for name in channels]
    names += [
        f"long section {i + 1},m" if numbered else f"long section at v = {v:.3f},m"
        for i, v in enumerate(across)
    ]
    cells = np.column_stack([*channels.values(), heights])
    lines = [
        *("$CT", "A road for a test, 30 \xb0C", "$"),
        "$ROAD_CRG  ! its parameters",
        "* A comment",
        f"REFERENCE_LINE_INCREMENT = {step}",
        f"reference_line_end_u = {step * (len(cells) - 1)}",
        *(f"LONG_SECTION_V_RIGHT = {across[0]}", f"LONG_SECTION_V_LEFT = {across[-1]}"),
        *(road, "$", more, "$", "$KD_Definition", f"#:{form}", "U:reference line u,m,0,1"),
        *(f"D:{name}" for name in names),
        *("$", "$" * 80, ""),
    ]
    head = "\n".join(lines).encode("latin-1")
    if form[0] == "K":
        kind = np.dtype(">f4" if form == "KRBI" else ">f8")
        padding = np.full(-cells.size % (80 // kind.itemsize), np.nan)
        return head + np.append(cells, padding).astype(kind).tobytes()
    width = 10 if form == "LRFI" else 20
    for row in cells:
        text = "".join(
            "*missing*".rjust(width) if np.isnan(x) else f"{x:{width}.{width}f}"[:width]
            for x in row
        )
        head += "".join(text[i : i + 80] + "\n" for i in range(0, len(text), 80)).encode()
    return head


def bend(form="KDBI", radius=40.0, rows=401, step=0.25, **more):
    """Return a left turn from the origin that climbs by 5%, is banked by 10%, and has waves."""
    u, across = step * np.arange(rows), np.linspace(-3, 3, 13)
    phi = np.append(np.nan, (u[1:] - step / 2) / radius)
    heights = np.outer(0.02 * np.sin(u / 2), np.ones(13)) - 0.002 * abs(across)
    more.setdefault("more", "$ROAD_CRG_MODS\nGRID_NAN_MODE = 2")  # which leaves it where it is
    return crg(
        heights, across, step, form, phi=phi, slope=0 * u + 0.05, banking=0 * u - 0.1, **more
    )


def on_bend(x, y, radius=40.0):
    """Return the height of that turn."""
    u = radius * np.mod(np.arctan2(x, radius - y), 2 * np.pi)
    v = radius - np.hypot(x, y - radius)
    return 0.05 * u - 0.1 * v + 0.02 * np.sin(u / 2) - 0.002 * abs(v)
