"""Eigenvalues of a differenced matrix, many of which may be zero.

A free position, a heading, and each constraint of a mechanism give chains of zero eigenvalues. An
error of 1e-12 in the matrix scatters a chain of two by 1e-6 and one of four by 1e-3, which would
pass for slow and unstable modes. Its rank is not so sensitive. So null spaces are split off first.
"""

from __future__ import annotations

import numpy as np
from scipy import linalg

from om2rt._analysis.modes import Complexes
from om2rt._files.signals import Floats

_RANK = 1e-9  # of the size of the terms in a row
_SCATTER = 1e-2  # the farthest that a zero can stray, in 1/s
_FAINT = 0.3  # a row or a column is never scaled up by more than the inverse of this


def eigenvalues_of(matrix: Floats) -> Complexes:
    """Return the eigenvalues, the slowest first. The states should be scaled to sizes near 1."""
    values = np.linalg.eigvals(matrix).astype(np.complex128)
    rate = min(float(np.abs(values).max(initial=0)), 1.0)
    if small := int((np.abs(values) <= _SCATTER * rate).sum()):
        rest = _without_zeros(matrix, rate)
        if len(matrix) - len(rest) <= small:  # or else the states' units have misled the ranks
            values = np.pad(np.linalg.eigvals(rest), (len(matrix) - len(rest), 0)) + 0j
    values.real[np.abs(values.real) < 1e-13 * np.abs(values)] = 0
    return values[np.lexsort((-values.imag, np.abs(values)))]


def balanced(matrix: Floats) -> tuple[Floats, Floats]:
    """Return a similar matrix whose elements are alike in size, and the scales of its states."""
    with np.errstate(invalid="ignore"):  # SciPy casts the scales to integers, for nothing
        scaled, (scales, _) = linalg.matrix_balance(matrix, permute=False, separate=True)
    return scaled, scales


def neutral_size(eigenvalues: Complexes) -> float:
    """Return the size of an eigenvalue that may be zero but for rounding."""
    fastest = float(np.abs(eigenvalues).max(initial=0))
    return 1e-6 * min(fastest, 1) + 1e-11 * fastest


def _without_zeros(a: Floats, rate: float) -> Floats:
    """Eliminate a state for each null vector. Unlike a rotation, that keeps fast rows apart."""
    terms = np.abs(a)
    while len(a):
        rows = np.maximum(terms.max(axis=1, keepdims=True), _FAINT * rate or 1)
        columns = np.maximum((terms / rows).max(axis=0), _FAINT)
        _, strengths, directions = linalg.svd(a / rows / columns, lapack_driver="gesvd")
        null = directions[strengths < _RANK]
        if not len(null):
            break
        null[np.abs(null) < 1e-14] = 0
        null /= columns
        gone, kept = np.split(linalg.qr(null, mode="r", pivoting=True)[1], [len(null)])
        follow = np.linalg.solve(null[:, gone], null[:, kept]).T
        a = a[np.ix_(kept, kept)] - follow @ a[np.ix_(gone, kept)]
        terms = terms[np.ix_(kept, kept)] + np.abs(follow) @ terms[np.ix_(gone, kept)]
    return a
