"""The exact motion of the model Spring, with a mass of 1 and too little damping to creep."""

import numpy as np


def motion(time, k=1.0, c=0.4, start=1.0):
    decay = c / 2
    rate = np.sqrt(k - decay**2)
    envelope = start * np.exp(-decay * time)
    x = envelope * (np.cos(rate * time) + decay / rate * np.sin(rate * time))
    return x, -envelope * k / rate * np.sin(rate * time)
