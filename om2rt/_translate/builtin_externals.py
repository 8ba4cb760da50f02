"""What om2rt knows about the external C functions of the standard library and of OM2RT.

A call `name(arguments)` of a function in `BUILTIN` becomes `BUILTIN[name](w, arguments)`, which
"support/builtin.h" declares with the argument types of the original.
"""

from __future__ import annotations


def _named(prefix: str, names: str) -> frozenset[str]:
    return frozenset(prefix + name for name in names.split())


def _table(theirs: str, ours: str, **own: str) -> dict[str, str]:
    names = {name: name for name in ("init", "init2", "init3", "close", "read")}
    names |= {"getValue": "value", "getDerValue": "der", "getDer2Value": "der2", **own}
    return {f"ModelicaStandardTables_{theirs}_{a}": f"om2rt_{ours}_{b}" for a, b in names.items()}


_TABLES = {
    **_table(
        "CombiTimeTable",
        "time_table",
        minimumTime="minimum",
        maximumTime="maximum",
        nextTimeEvent="next_event",
    ),
    **_table("CombiTable1D", "table_1d", minimumAbscissa="minimum", maximumAbscissa="maximum"),
    **_table("CombiTable2D", "table_2d", minimumAbscissa="minimum", maximumAbscissa="maximum"),
}

BUILTIN: dict[str, str] = {
    **_TABLES,
    **{f"OM2RT_table_{name}": f"om2rt_block_table_{name}" for name in ("open", "close", "at")},
    "OM2RT_table_slopes": "om2rt_block_table_slopes",
    **{f"OM2RT_path_{name}": f"om2rt_path_{name}" for name in ("open", "close", "length", "at")},
    "ModelicaRandom_xorshift64star": "om2rt_xorshift64star",
    "ModelicaRandom_xorshift128plus": "om2rt_xorshift128plus",
    "ModelicaRandom_xorshift1024star": "om2rt_xorshift1024star",
    "ModelicaRandom_setInternalState_xorshift1024star": "om2rt_impure_random_seed",
    "ModelicaRandom_impureRandom_xorshift1024star": "om2rt_impure_random",
    "ModelicaRandom_convertRealToIntegers": "om2rt_real_to_integers",
    "ModelicaRandom_automaticGlobalSeed": "om2rt_automatic_seed",
    "ModelicaInternal_print": "om2rt_print_line",
}

# A time table asks this when its next event is, and only when it has reached the one before.
NEXT_TABLE_EVENT = "ModelicaStandardTables_CombiTimeTable_nextTimeEvent"

# Those of BUILTIN that need `w->random_state`.
RANDOM_STATE: frozenset[str] = _named(
    "ModelicaRandom_", "setInternalState_xorshift1024star impureRandom_xorshift1024star"
)

# Those of BUILTIN that must run exactly when the model says, and in order. All others are
# functions of their arguments alone.
CHANGING: frozenset[str] = (
    RANDOM_STATE
    | {"ModelicaRandom_automaticGlobalSeed", "ModelicaInternal_print"}
    | {"OM2RT_table_open", "OM2RT_table_close", "OM2RT_path_open", "OM2RT_path_close"}
    | {name for name in _TABLES if name.endswith(("_init", "_init2", "_init3", "_close"))}
)

_LAPACK = """
    dgbsv dgecon dgees dgeev dgeevx dgegv dgehrd dgels dgelsx dgelsy dgeqp3 dgeqpf dgeqrf dgesdd
    dgesv dgesvd dgesvx dgetrf dgetri dgetrs dggev dggevx dgglse dgtsv dhgeqz dhseqr dlange dorghr
    dorgqr dormhr dormqr dpotrf dtrevc dtrsen dtrsm dtrsyl
    dasum daxpy dcopy ddot dgbmv dgbtrf dgbtrs dgelsd dgelss dgemm dgemv dger dgges dgttrf dgttrs
    dnrm2 dpbsv dposv dpotri dpotrs dptsv drot dscal dswap dsyev dsyevd dsyevr dsygv dsymm dsymv
    dsyrk dsysv dsytrf dsytrs dtrmm dtrmv dtrsv dtrtri dtrtrs idamax
"""
_LIBM = """
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs
    fdim floor fma fmax fmin fmod frexp hypot j0 j1 jn ldexp log log10 log1p log2 modf nextafter
    pow remainder round sin sinh sqrt tan tanh tgamma trunc y0 y1 yn
"""

# Functions of others that keep no state and have no side effect. Fortran's are listed both as
# Modelica spells them and as C does.
STATELESS: frozenset[str] = (
    _named(
        "ModelicaStrings_",
        "compare hashString length scanIdentifier scanInteger scanReal scanString skipWhiteSpace "
        "substring",
    )
    | {"ModelicaFFT_kiss_fftr"}
    | _named("", _LAPACK + _LIBM)
    | {name + "_" for name in _LAPACK.split()}
)

# Functions of others that read or change the outside world, but keep nothing that a snapshot needs.
EFFECTS: frozenset[str] = (
    _named(
        "ModelicaInternal_",
        "chdir copyFile countLines fullPathName getNumberOfFiles getTime getcwd getenv getpid "
        "mkdir readDirectory readFile readLine removeFile rename rmdir setenv stat "
        "temporaryFileName",
    )
    | _named("ModelicaIO_", "readMatrixSizes readRealMatrix writeRealMatrix")
    | {"ModelicaStreams_closeFile", "system"}
)
