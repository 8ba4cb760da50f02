"""om2rt turns a Modelica model into a small, fast, self-contained real-time module."""

from om2rt._errors import Error, ModelWarning

__all__ = ["Error", "ModelWarning"]
