"""A module of your own in Python. It runs beside the real-time thread."""

import math
from typing import ClassVar


class Winding:
    """The temperature of the motor's winding, from its current."""

    inputs: ClassVar = {"current": {"unit": "A"}}
    outputs: ClassVar = {"temperature": {"unit": "degC", "start": 20.0}}
    parameters: ClassVar = {
        "heating": {"unit": "K/A2", "start": 0.2, "description": "Final rise over current squared"},
        "lag": {"unit": "s", "start": 8.0, "min": 0.001, "description": "Thermal time constant"},
    }

    current: float
    temperature: float
    heating: float
    lag: float

    def step(self, time: float, step: float) -> None:
        final = 20 + self.heating * self.current**2
        self.temperature += (final - self.temperature) * -math.expm1(-step / self.lag)
