"""Describe a mechanism in Python, and get its equations as Modelica, NumPy or MATLAB."""

from om2rt._mbs.expressions import table, time
from om2rt._mbs.given import rotation
from om2rt._mbs.mechanism import Mechanism, load
from om2rt._mbs.parts import Body, Frame, Joint
from om2rt._mbs.urdf import load_urdf

__all__ = ["Body", "Frame", "Joint", "Mechanism", "load", "load_urdf", "rotation", "table", "time"]
