"""The stages of one build: omc, the translator and the C compiler."""

from __future__ import annotations

import html
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from om2rt import _description
from om2rt._build import attributes, modifiers, output_records, places, project
from om2rt._build.classes import choose_class
from om2rt._build.externals import copy_shared_libraries, find_externals
from om2rt._build.flat import Declaration
from om2rt._build.inputs import Inputs
from om2rt._build.options import Options
from om2rt._build.output import write_manifest
from om2rt._build.resources import copy_resources
from om2rt._build.source import Source
from om2rt._build.workspace import Workspace
from om2rt._config import sample
from om2rt._errors import Error
from om2rt._scene.building import SceneMaker
from om2rt._scene.format import has_scene
from om2rt._toolchain.omc import TESTED_VERSIONS, Omc
from om2rt._toolchain.session import Message, quote
from om2rt._toolchain.settings import Progress
from om2rt._toolchain.tools import find_compiler
from om2rt._translate.request import KEEPING_FLAGS, OMC_FLAGS, OPENING_FLAGS, PREFIX, Request

LOG = "build.log"
_MOST_WARNINGS = 10
_MOOT = ("This version of ModelicaServices does not appear", "Could not find library")


@dataclass
class Job:
    """A build for which omc's output lies in scratch/omc, and its resources in scratch/module."""

    name: str
    options: Options
    scratch: Path
    inputs: Inputs
    progress: Progress
    omc: Omc | None  # for the C libraries that come with it
    declarations: Mapping[str, Declaration] = field(default_factory=dict)
    messages: Sequence[Message] = ()
    scene: SceneMaker | None = None


def make_module(
    workspace: Workspace,
    source: Source,
    options: Options,
    scratch: Path,
    progress: Progress,
    *,
    last: bool,
) -> tuple[Path, Inputs]:
    """Build a module in `scratch`. Return its folder and the files that went into it.

    If it is the workspace's `last`, omc ends early and leaves its memory to the later stages.
    """
    from om2rt._translate.translator import needs_all_variables

    generated, module = scratch / "omc", scratch / "module"
    name = choose_class(workspace, source)
    progress(f"Translating {name}")
    messages = generate(workspace, name, options, generated, OPENING_FLAGS * bool(options.open))
    if options.open and needs_all_variables(Request(generated, find_compiler(), open=options.open)):
        progress(f"Translating {name} again, with its aliases")
        shutil.rmtree(generated)
        messages = generate(workspace, name, options, generated, KEEPING_FLAGS)
    _report(messages, progress)

    inputs = Inputs()
    inputs.update(workspace.inputs)
    inputs.add_files(workspace.named_files())
    inputs.unreached = workspace.selection.unreached()
    module.mkdir()
    roots = (library.file.parent for library in workspace.libraries.values())
    copy_resources(generated, module, roots, inputs, workspace.resolve)
    target = modifiers.modified_name(name) if options.parameters else name
    declarations = attributes.find_declarations(workspace, target, generated)
    omc = workspace.session.omc
    job = Job(name, options, scratch, inputs, progress, omc, declarations, messages)
    job.scene = SceneMaker(workspace, target, generated) if options.show is None else None
    if last or options.open:  # omc cannot be made to forget those flags
        workspace.close()

    def advice() -> str:
        return "" if omc.version()[:2] in TESTED_VERSIONS else omc.untested_advice()

    return finish(job, advice), inputs


def finish(job: Job, advice: Callable[[], str]) -> Path:
    """Make a module of omc's output. `advice` may explain a failure to read that."""
    from om2rt._translate.translator import translate

    name, options, scratch = job.name, job.options, job.scratch
    inputs, progress = job.inputs, job.progress
    generated, module = scratch / "omc", scratch / "module"
    progress(f"Optimising {name}")
    without = frozenset(options.without)
    request = Request(
        generated,
        find_compiler(),
        options.freeze,
        options.keep,
        without=without,
        show=options.show,
        open=options.open,
    )
    library = module / project.LIBRARY
    with project.preparing(module / "src", scratch / "build"):
        try:
            translation = translate(request)
        except Error as error:
            if remark := advice():
                raise Error(f"{error}\n{remark}") from None
            raise
    _check_start_values(translation.description, options)
    opening = [Message("warning", text) for text in translation.warnings]
    _report(opening, progress)
    job.messages = [*job.messages, *opening]

    progress(f"Compiling {name}")
    externals = find_externals(generated, job.omc, translation.external_functions, inputs)
    sections = project.sections_for(translation, externals)
    project.write_project(module / "src", translation.files, sections)
    project.compile_project(module / "src", scratch / "build", library, name, progress)
    copy_shared_libraries(externals, library, inputs)
    description = attributes.completed(translation.description, job.declarations)
    if job.scene:
        description = job.scene.add(description, module, inputs, progress)
    for file, text in {
        _description.FILE_NAME: _description.dumps(description),
        places.FILE_NAME: places.header(description),
        **sample.module_files(description, has_scene(module)),
    }.items():
        (module / file).write_text(text, encoding="utf-8")
    (module / LOG).write_text("".join(f"{m}\n" for m in job.messages), "utf-8", errors="replace")
    write_manifest(module)
    return module


def generate(
    workspace: Workspace, name: str, options: Options, folder: Path, flags: tuple[str, ...] = ()
) -> list[Message]:
    """Have omc write a model's C into a new folder. Return all that it had to say."""
    folder.mkdir()
    target = modifiers.apply(workspace, name, options.parameters) if options.parameters else name
    words = " ".join((*OMC_FLAGS, *flags))
    workspace.call(f"setCommandLineOptions({quote(words)}); cd({quote(folder)})")
    old_front_end = _needs_old_front_end(workspace, target)
    if old_front_end:
        workspace.call('setCommandLineOptions("-d=-newInst")')
    reply = workspace.elaborate(f"translateModel({target}, fileNamePrefix={quote(PREFIX)})")
    if old_front_end:
        workspace.call('setCommandLineOptions("-d=newInst")')
    workspace.call(f"cd({quote(workspace.session.folder)})")
    if not reply.ok or not (folder / f"{PREFIX}_init.xml").exists():
        values = " with the given values" if options.parameters else ""
        error = workspace.failure(f"Cannot translate {name}{values}", reply, about=name)
        raise Error(str(error).replace(f"{modifiers.PACKAGE}.", ""))
    renames = dict(workspace.mirrors)
    if options.parameters:
        renames[f"{modifiers.PACKAGE}."] = ""
    rename(folder, renames)
    output_records.mark(workspace, name, folder)
    # The workspace has patched ModelicaServices, and om2rt looks for C libraries by itself.
    return [m for m in (*workspace.notices(), *reply.messages) if not m.text.startswith(_MOOT)]


def _needs_old_front_end(workspace: Workspace, model: str) -> bool:
    """Say whether the model has a state machine that omc leaves as it is, as 1.26 does."""
    if not workspace.selection.has_state_machines:
        return False
    flat = "".join(workspace.elaborate(f"instantiateModel({model})").strings())
    return "\n  initialState(" in flat


def rename(folder: Path, renames: Mapping[str, str]) -> None:
    """Put the user's own names and paths in place of the stand-ins that omc was given."""
    for file in folder.iterdir() if renames else ():
        if file.suffix == ".bin":
            continue
        old = data = file.read_bytes()
        for stand_in, real in renames.items():
            escaped = html.escape(real) if file.suffix == ".xml" else quote(real)[1:-1]
            data = data.replace(os.fsencode(stand_in), os.fsencode(escaped))
        if data != old:
            file.write_bytes(data)


def _report(messages: list[Message], progress: Progress) -> None:
    warnings = [message for message in messages if message.level != "note"]
    for message in warnings[:_MOST_WARNINGS]:
        # omc also gives errors from which it has recovered.
        first = Message("warning", message.text, message.file, message.line, message.column)
        progress(str(first)[:1000])
    if len(warnings) > _MOST_WARNINGS:
        progress(f"warning: {len(warnings) - _MOST_WARNINGS} more are in the module's {LOG}")


def _check_start_values(description: _description.Description, options: Options) -> None:
    """Refuse a value that became the start value of a variable which does not start from it."""
    names = {name.replace(" ", "") for name in options.parameters if "'" not in name}
    names |= options.parameters.keys()
    for variable in description.variables if names else ():
        named = variable.name in names or variable.name.rpartition("[")[0] in names
        if not named or variable.kind == "parameter":
            continue
        if variable.alias_of:
            raise Error(
                f"{variable.name} cannot be set: it is computed from {variable.alias_of}. "
                "Set that instead."
            )
        if variable._storage.start_offset < 0 and not variable.fixed:
            reason = variable._why_not or "the initial equations determine it."
            raise Error(f"{variable.name} cannot be set: {reason}")
