"""Records, bound starts, jumping states, constraints, and files that a model's own C reads."""

import shutil
import zipfile

import fmpy
import pytest
from exporting import CS, ME, MODELS, ROOT, Fmu, built, exported, run
from fmpy.validation import validate_fmu
from lxml import etree

HUSHED = MODELS / "Hushed"


@pytest.fixture(scope="module", params=[2, 3])
def gauge(request, tmp_path_factory):
    source = tmp_path_factory.getbasetemp() / "corners" / "Hushed"
    shutil.copytree(HUSHED, source)
    path = exported(source, request.param, "Hushed.Gauge")
    shutil.rmtree(source)
    return path


def pair_of(fmu):
    return fmu["bus.pair"] if fmu.is_3 else [fmu["bus.pair[1]"], fmu["bus.pair[2]"]]


def test_the_fields_of_an_output_record_are_outputs(gauge):
    fmu = Fmu(gauge, CS).start()
    names = {unknown.variable.name.partition("[")[0] for unknown in fmu.description.outputs}
    assert names == {"y", "bus.level", "bus.pair", "bus.count"}
    fmu.step(0.2)
    assert [fmu["bus.level"], fmu["bus.count"]] == pytest.approx([0.06, 7], rel=1e-3)


def test_aliases_of_outputs_and_of_calculated_parameters_are_valid(gauge):
    fmu = Fmu(gauge, CS).start()
    assert validate_fmu(str(gauge)) == [] and [fmu["sameY"], fmu["sameFirst"]] == [6, 2.5]


def test_the_models_own_c_reads_its_files_from_the_fmu(gauge):
    assert pair_of(Fmu(gauge, CS).start()) == [2.5, 4]


def test_only_a_state_that_jumps_is_declared_to(gauge):
    document = etree.parse(gauge.with_suffix("") / "modelDescription.xml")  # FMPy skips this
    assert document.xpath("//*[@reinit='true']/ancestor-or-self::*/@name") == ["saw"]


def test_an_input_that_is_not_set_keeps_the_start_that_is_declared(gauge):
    fmu = Fmu(gauge, CS)
    fmu["u0"] = 5
    fmu.enter()
    assert [fmu["u"], fmu["y"]] == [3, 6]
    fmu.exitInitializationMode()
    assert [fmu["u"], fmu["y"]] == [3, 6]


def test_an_enumeration_input_with_no_start_has_its_first_literal():
    kinds = MODELS / "Kinds.mo"
    assert built(kinds).instantiate()["gear"] == Fmu(exported(kinds, 2), CS).start()["gear"] == 1


def test_the_sources_give_fmi_2_its_prefix(gauge, tmp_path):
    sources = gauge.with_suffix("") / "sources"
    (tmp_path / "probe.c").write_text('#include "rt_names.h"\nFMI2_FUNCTION_PREFIX\n')
    expected = "FMI2_FUNCTION_PREFIX" if Fmu(gauge, CS).is_3 else "Gauge_"
    assert run("cc", "-E", "-P", f"-I{sources}", tmp_path / "probe.c").strip() == expected


def test_a_protected_fmu_has_no_path_no_package_and_no_source_of_its_files(cli):
    source = shutil.copytree(HUSHED, cli.folder / "Hushed")
    words = ["--fmi=3", "--protect", "--keep=file", "-o", "a.fmu"]
    assert '"second.txt"' in cli("export", source, "Gauge", *words).err
    shutil.rmtree(source)
    with zipfile.ZipFile(cli.folder / "a.fmu") as archive:
        everything = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
        archive.extractall(cli.folder / "a")
    assert not [word for word in (b"Hushed", b"Resources", b"number_in") if word in everything]
    fmu = Fmu(cli.folder / "a.fmu", CS)
    fmu["file"] = fmu.variables["file"].start
    assert pair_of(fmu.start()) == [2.5, 4]


def test_a_drift_beyond_the_tolerance_asks_for_an_event_with_a_true_boolean():
    fmu = Fmu(exported(ROOT / "examples/multibody/double_four_bar.py", 2), ME)
    fmu.start(tolerance=1e-6)
    state = next(u.variable.derivative for u in fmu.description.derivatives)
    value = fmu[state.name]
    answers = []
    for error in (1e-7, 1e-3):
        fmu[state.name] = value + error
        due, ended = fmpy.fmi2.fmi2Boolean(), fmpy.fmi2.fmi2Boolean()
        fmu.fmi2CompletedIntegratorStep(fmu.component, 1, due, ended)
        answers.append(due.value)
    assert answers == [0, 1]
