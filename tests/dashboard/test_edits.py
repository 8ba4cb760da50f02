"""The editor's changes to the text of a config."""

import pytest

from om2rt import Error
from om2rt._dashboard import edits

TEXT = """<?xml version="1.0"?>
<!-- Before -->
<rig>
\t<!-- The plant -->
\t<model name="a" source="Lag.mo"/> <!-- beside it -->

\t<dashboard>
\t\t<group>
\t\t\t<slider signal="a.u"/>
\t\t\t<slider signal="a.k"/>
\t\t</group>
\t</dashboard>
</rig>
<!-- After -->
"""


def after(*changes, text=TEXT):
    for change, *arguments in changes:
        text = edits.edited(text, lambda root: change(root, *arguments))  # noqa: B023
    return text


def test_new_elements_go_where_a_person_would_put_them():
    added = '\n\t<source name="a2" shape="sine"/>\n\t<connect from="a2.y" to="a.u"/>'
    expected = TEXT.replace("it -->", "it -->" + added).replace(
        '\t\t\t<slider signal="a.u"/>\n', ""
    )
    changes = (edits.add_module, "source", {"shape": "sine"}, "a"), (edits.connect, "a2.y", "a.u")
    assert after(*changes) == expected


def test_taking_changes_back_gives_the_same_text():
    there = [(edits.add_module, "model", {"source": "B.mo"}, "b"), (edits.connect, "a.y", "b.u")]
    there += [(edits.add_widget, "slider", "b.k"), (edits.set_value, "a", "k", "2")]
    assert after(*there, (edits.set_value, "a", "k", ""), (edits.remove_module, "b")) == TEXT


def test_the_users_text_stays_text():
    odd = '"/><python-module source="x.py"/><!--'
    (element,) = edits.parse(after((edits.set_value, "a", "k", odd))).iter("set", "python-module")
    assert element.get("value") == odd
    with pytest.raises(Error, match="control characters"):
        after((edits.set_value, "a", "k", "\1"))


def test_only_some_changes_matter_to_a_run():
    moved = after((edits.configure, "a", {"x": "5"}), (edits.add_widget, "plot", "a.y"))
    assert edits.behaviour(moved) == edits.behaviour(TEXT)
    assert edits.behaviour(after((edits.configure, "a", {"solver": "am2"}))) != edits.behaviour(
        TEXT
    )


def test_short_names_stay_right_and_a_value_goes_where_it_counts():
    text = '<rig><model name="a" source="A.mo"/><set name="k" value="2"/></rig>'
    changes = (edits.add_module, "model", {"source": "B.mo"}, "b"), (edits.set_value, "a", "k", "7")
    (element,) = edits.parse(after(*changes, text=text)).iter("set")
    assert (element.getparent().tag, dict(element.attrib)) == ("rig", {"name": "a.k", "value": "7"})
