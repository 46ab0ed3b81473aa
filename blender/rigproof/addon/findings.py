"""The last report, as properties that a panel can show."""

import json

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ..values import Json

NO_TARGET = "none"
_TARGETS = {
    NO_TARGET: "No Engine",
    "gltf": "glTF",
    "unity": "Unity",
    "unreal": "Unreal",
    "godot": "Godot",
    "threejs": "three.js",
    "babylon": "Babylon.js",
    "bevy": "Bevy",
    "source2013": "Source 2013",
    "gmod": "Garry's Mod",
    "l4d": "Left 4 Dead",
    "sfm": "Source Filmmaker",
    "csgo": "CS:GO",
    "goldsrc": "GoldSrc",
}


class Finding(PropertyGroup):
    """An issue or a cause; `name` is its code."""

    kind: StringProperty()  # A severity, or "cause".
    message: StringProperty()
    fix: StringProperty()
    place: StringProperty()  # JSON: its `armature`, `bones`, `mesh`, `vertices`, `object`, `action` and `frame`.

    def where(self) -> Json:
        return json.loads(self.place or "{}")


class Findings(PropertyGroup):
    target: EnumProperty(
        name="Engine",
        description="Fit the export to this engine, and judge it as the engine plays it",
        items=[(key, label, "") for key, label in _TARGETS.items()],
    )
    ok: BoolProperty()
    summary: StringProperty()
    entries: CollectionProperty(type=Finding)
    index: IntProperty(name="Finding")

    def reset(self, summary: str) -> None:
        self.ok, self.summary, self.index = False, summary, 0
        self.entries.clear()

    def show(self, report: Json) -> None:
        """Only a report on an export has a `coverage`."""
        has_export = "coverage" in report
        if has_export:
            self.reset(f"The export is {'OK' if report['ok'] else 'not OK'}. Grade: {report['grade']}.")
        else:
            self.reset(f"No export was judged. The rig alone has {'no errors' if report['ok'] else 'errors'}.")
        self.ok = has_export and report["ok"]
        # A cause stands for the errors that it explains.
        unexplained = (issue for issue in report["issues"] if not issue.get("causes"))
        for each in (*report["causes"], *unexplained):
            entry = self.entries.add()
            entry.name, entry.kind, entry.message = each["code"], each.get("severity", "cause"), each["message"]
            entry.fix, entry.place = each.get("fix", ""), json.dumps(_place(each, has_export))

    def current(self) -> Finding | None:
        return self.entries[self.index] if 0 <= self.index < len(self.entries) else None


def _place(issue: Json, has_export: bool) -> Json:
    if "bones" in issue and "vertices" not in issue:
        # The bones are at fault; a lone vertex only says where that shows most.
        issue = {key: value for key, value in issue.items() if key not in ("mesh", "vertex")}
    place = {key: issue[key] for key in ("armature", "mesh", "object", "action", "frame") if key in issue}
    for one, many in (("bone", "bones"), ("vertex", "vertices")):
        if items := [*([issue[one]] if one in issue else ()), *issue.get(many, ())]:
            place[many] = list(dict.fromkeys(items))
    return {**place, "has_export": has_export}
