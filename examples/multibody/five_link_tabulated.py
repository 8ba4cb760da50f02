"""The five-link suspension with its kinematics tabulated over the wheel's travel."""

from five_link import suspension

mechanism = suspension("FiveLinkTabulated", tabulated=True)
