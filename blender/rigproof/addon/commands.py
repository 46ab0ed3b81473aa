"""The add-on's commands. Export and Check run the command line on a copy of the file, while Blender goes on."""

import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper

from ..document import extract
from ..errors import UserError
from ..frames import parse_frames
from ..scene_setup import save_copy
from ..values import write_json
from .findings import NO_TARGET

_POLL_SECONDS = 0.2
# "rigproof" as an add-on, "bl_ext.<repository>.rigproof" as an extension.
_ADDON = __package__.rpartition(".")[0]


class Preferences(AddonPreferences):
    bl_idname = _ADDON

    command: StringProperty(name="Command", description="What runs rigproof: a name or a path", default="rigproof")

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "command")


class Run:
    """One run of the command line. There is at most one at a time."""

    current: "Run | None" = None

    def __init__(self, context: Context, verb: str, arguments: list[str]) -> None:
        program = _program(context.preferences.addons[_ADDON].preferences.command)
        self._source, self._folder = bpy.data.filepath, tempfile.TemporaryDirectory(prefix="rigproof-")
        self._report, self._log = (Path(self._folder.name, name) for name in ("report", "log"))
        copy = Path(self._folder.name, Path(self._source or "untitled.blend").name)
        save_copy(copy)
        if Path(f"{self._source}.import").is_file():
            shutil.copy(f"{self._source}.import", f"{copy}.import")
        findings = context.window_manager.rigproof
        flags = ["--json"] if findings.target == NO_TARGET else ["--json", "--target", findings.target]
        flags += ["--blender", bpy.app.binary_path] if bpy.app.binary_path else []
        if context.preferences.filepaths.use_scripts_auto_execute and not bpy.app.autoexec_fail:
            flags.append("--trust-scripts")
        command = [*program, verb, str(copy), *arguments, *flags]
        # Windows hands a .cmd file's arguments to its shell.
        if program[0].lower().endswith((".cmd", ".bat")) and set("".join(command)) & set('&|<>^%"'):
            raise UserError('A path with any of & | < > ^ % " cannot be passed to a .cmd file. Rename it.')
        with self._report.open("wb") as report, self._log.open("wb") as log:
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=report, stderr=log)
        findings.reset(f"Running rigproof {verb}…")
        Run.current, self._timer = self, self.poll
        bpy.app.timers.register(self._timer, persistent=True)

    def poll(self) -> float | None:
        """Gives the seconds until the next call, or None at the end."""
        if self._process.poll() is None:
            return _POLL_SECONDS
        Run.current, manager = None, bpy.context.window_manager
        with self._folder:
            try:
                manager.rigproof.show(json.loads(self._report.read_bytes()))
            except (ValueError, KeyError, TypeError):
                said = self._log.read_text("utf-8", "replace").strip()
                manager.rigproof.reset(said or f"rigproof ended with {self._process.returncode}, and gave no report.")
        if bpy.data.filepath != self._source:
            manager.rigproof.reset("")
        for area in (area for window in manager.windows for area in window.screen.areas):
            area.tag_redraw()
        return None

    def stop(self) -> None:
        bpy.app.timers.unregister(self._timer)
        self._process.terminate()
        Run.current = None


def _program(command: str) -> list[str]:
    words = [command] if Path(command).is_file() else shlex.split(command.replace("\\", "/"))
    if not words or not (found := shutil.which(words[0])):
        raise UserError(f'The command "{command}" was not found. Give its whole path in the preferences of the add-on.')
    return [found, *words[1:]]


def _export_path(context: Context) -> Path | None:
    """Without a path of its own, the export lies beside the .blend file."""
    if path := context.scene.rigproof_export:
        return Path(bpy.path.abspath(path)).absolute()
    return Path(bpy.data.filepath).with_suffix(".glb") if bpy.data.filepath else None


class _Button:
    @classmethod
    def poll(cls, _context: Context) -> bool:
        return Run.current is None

    def execute(self, context: Context) -> set[str]:
        try:
            self.start(context, _export_path(context))
        except (UserError, OSError, ValueError) as error:
            context.window_manager.rigproof.reset(str(error))
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class Export(_Button, Operator):
    """Write the export file, and prove that it moves as this scene does"""

    bl_idname = "rigproof.export"
    bl_label = "Export"

    def start(self, context: Context, path: Path | None) -> None:
        if not path or path.suffix.lower() not in (".glb", ".gltf", ".fbx"):
            raise UserError("Choose a .glb, .gltf or .fbx file to export to.")
        Run(context, "export", ["--output", str(path)])


class Check(_Button, Operator):
    """Compare the export file with this scene. Without one, check only the rig"""

    bl_idname = "rigproof.check"
    bl_label = "Check"

    def start(self, context: Context, path: Path | None) -> None:
        Run(context, "verify", [str(path)] if path and (context.scene.rigproof_export or path.exists()) else [])


class ExportRig(Operator, ExportHelper):
    """Write the active armature, its meshes and its actions as a rigproof document"""

    bl_idname = "export_scene.rigproof"
    bl_label = "Export Rig Document"

    filename_ext = ".json"
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})
    frames: StringProperty(
        name="Frames",
        description="Where to record Blender's own poses, such as 1,2.5,7 or 1..60. Empty: a few frames of each action",
    )

    def execute(self, context: Context) -> set[str]:
        try:
            document = extract(_active_armature(context), parse_frames(self.frames) if self.frames else None)
            write_json(self.filepath, document)
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for sentence in (*document.get("left_out", ()), *(each["reason"] for each in document.get("omissions", ()))):
            self.report({"WARNING"}, sentence)
        self.report({"INFO"}, f'Exported "{document["armature"]["name"]}" to {self.filepath}')
        return {"FINISHED"}


def _active_armature(context: Context) -> str | None:
    """The name of the active object, or of the armature that deforms or carries it."""
    ob = context.view_layer.objects.active
    while ob and ob.type != "ARMATURE":
        ob = ob.find_armature() or ob.parent
    return ob.name_full if ob else None


def draw_menu_entry(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ExportRig.bl_idname, text="Rig Document (.json)")
