"""The last report, as properties that a panel can show."""

import json

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ..values import Json

NO_TARGET = "none"
_TARGETS = {
    NO_TARGET: "No Engine",
    "gltf": "glTF",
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
    place: StringProperty()  # JSON: the issue's `bones`, `mesh`, `vertices`, `object`, `action` and `frame`.

    def where(self) -> Json:
        return json.loads(self.place or "{}")


class Findings(PropertyGroup):
    target: EnumProperty(
        name="Engine",
        description="Also check the limits of this engine",
        items=[(key, label, "") for key, label in _TARGETS.items()],
    )
    armature: StringProperty()
    ok: BoolProperty()
    summary: StringProperty()
    entries: CollectionProperty(type=Finding)
    index: IntProperty(name="Finding")

    def reset(self, summary: str) -> None:
        self.ok, self.summary, self.index = False, summary, 0
        self.entries.clear()

    def show(self, armature: str, report: Json) -> None:
        compared = report["compared"]
        verdict = "is OK" if report["ok"] else "has errors"
        counts = f"{compared['poses']} poses, {compared['bones']} bones and {compared['vertices']} vertices"
        self.reset(f'"{armature}" {verdict}. Compared {counts}.')
        self.armature, self.ok = armature, report["ok"]
        for cause in report["causes"]:
            self._add(cause["code"], "cause", f"{cause['message']} {cause['fix']}", {})
        for issue in report["issues"]:
            self._add(issue["code"], issue["severity"], issue["message"], _place(issue))

    def current(self) -> Finding | None:
        return self.entries[self.index] if 0 <= self.index < len(self.entries) else None

    def _add(self, code: str, kind: str, message: str, place: Json) -> None:
        entry = self.entries.add()
        entry.name, entry.kind, entry.message, entry.place = code, kind, message, json.dumps(place)


def _place(issue: Json) -> Json:
    if "bones" in issue and "vertices" not in issue:
        # The bones are at fault; a lone vertex only says where that shows most.
        issue = {key: value for key, value in issue.items() if key not in ("mesh", "vertex")}
    place = {key: issue[key] for key in ("mesh", "object", "action", "frame") if key in issue}
    for one, many in (("bone", "bones"), ("vertex", "vertices")):
        if items := [*([issue[one]] if one in issue else ()), *issue.get(many, ())]:
            place[many] = list(dict.fromkeys(items))
    return place
