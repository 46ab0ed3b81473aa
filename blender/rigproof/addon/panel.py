"""3D Viewport > Sidebar > rigproof: the findings, and the button that selects what one is about."""

import textwrap

import bpy
from bpy.types import Context, Object, Operator, Panel, UILayout, UIList
from mathutils.kdtree import KDTree

from ..character import find_character
from ..errors import UserError
from ..instances import shown_objects
from ..meshes import applied_mesh, unskinned_copy
from ..modifier_stack import read_stack
from ..notes import Notes
from ..player import go_to
from ..scene_setup import Changes
from ..select_armature import armatures_to_check, select_armature
from ..slots import part_in
from ..values import Json, read_array, vertex_positions
from .commands import Check, Export
from .findings import Finding

_ICONS = {"cause": "LIGHT", "error": "CANCEL", "warning": "ERROR"}
_PIXELS_A_LETTER = 7
_ORIGIN = "rigproof origin"


class FindingList(UIList):
    bl_idname = "RIGPROOF_UL_findings"

    def draw_item(
        self, _context: Context, layout: UILayout, _data: object, item: Finding, _icon: int, _owner: object, _key: str
    ) -> None:
        place = item.where()
        subject = place.get("mesh") or place.get("object") or next(iter(place.get("bones", ())), "")
        title = item.name.replace("_", " ").capitalize()
        layout.label(text=f"{title}: {subject}" if subject else title, icon=_ICONS.get(item.kind, "INFO"))


class RigproofPanel(Panel):
    bl_idname = "RIGPROOF_PT_check"
    bl_label = "rigproof"
    bl_category = "rigproof"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: Context) -> None:
        layout, findings = self.layout, context.window_manager.rigproof
        layout.prop(context.scene, "rigproof_export")
        layout.prop(findings, "target")
        buttons = layout.row()
        buttons.operator(Export.bl_idname)
        buttons.operator(Check.bl_idname)
        _paragraph(context, layout, findings.summary)
        if findings.entries:
            layout.template_list(FindingList.bl_idname, "", findings, "entries", findings, "index")
        if finding := findings.current():
            box = layout.box()
            _paragraph(context, box, finding.message)
            _paragraph(context, box, finding.fix and f"Fix: {finding.fix}")
            layout.operator(SelectFinding.bl_idname, icon="RESTRICT_SELECT_OFF")


def _paragraph(context: Context, layout: UILayout, text: str) -> None:
    """Labels do not wrap by themselves."""
    letters = int(context.region.width / (_PIXELS_A_LETTER * context.preferences.system.ui_scale)) - 6
    column = layout.column(align=True)
    for line in textwrap.wrap(text, max(letters, 16)):
        column.label(text=line, translate=False)


class SelectFinding(Operator):
    """Select the vertices, bones or object that this finding is about"""

    bl_idname = "rigproof.select"
    bl_label = "Select"
    bl_options = {"UNDO"}  # noqa: RUF012

    @classmethod
    def poll(cls, context: Context) -> bool:
        finding = context.window_manager.rigproof.current()
        return finding is not None and bool(finding.where().keys() & {"bones", "mesh", "object"})

    def execute(self, context: Context) -> set[str]:
        place = context.window_manager.rigproof.current().where()
        try:
            _select(context, select_armature(place.get("armature") or armatures_to_check()[0], Notes()), place)
        except UserError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


def _select(context: Context, armature: Object, place: Json) -> None:
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    playing = part_in(armature.animation_data)
    if "frame" in place and playing and playing.action.name == place.get("action"):
        go_to(place["frame"])
    mesh = _member(armature, place["mesh"]) if "vertices" in place and "mesh" in place else None
    # A report on an export may count the vertices of later modifiers too, and those lead back to none.
    if mesh and mesh.type == "MESH" and not (place.get("has_export") and read_stack(mesh, armature).after):
        _select_vertices(context, mesh, _source_vertices(mesh, armature, place["vertices"]))
    elif "bones" in place:
        _select_bones(context, armature, place["bones"])
    else:
        _activate(context, _member(armature, place.get("mesh") or place["object"]))


def _member(armature: Object, name: str) -> Object:
    with Changes() as changes:
        rig = find_character(armature, False, changes, shown_objects())
        members = {known: rig.originals.get(ob, ob) for ob, known in rig.names.items()}
    if name not in members:
        raise UserError(f'The rig has no object named "{name}". If it has changed, check it again.')
    return members[name]


def _activate(context: Context, ob: Object) -> None:
    if not ob.visible_get():
        raise UserError(f'"{ob.name}" is hidden. Show it, then select again.')
    for other in context.view_layer.objects:
        other.select_set(other == ob)
    context.view_layer.objects.active = ob


def _select_bones(context: Context, armature: Object, names: list[str]) -> None:
    found = [name for name in names if name in armature.data.bones]
    if not found:
        raise UserError(f'The armature has no bone named "{names[0]}". If it has changed, check it again.')
    _activate(context, armature)
    if not armature.library:
        bpy.ops.object.mode_set(mode="POSE")
    for bone in armature.pose.bones:
        # Blender 5.0 moved the selection from the bone to the pose bone.
        (bone if hasattr(bone, "select") else bone.bone).select = bone.name in found
    armature.data.bones.active = armature.data.bones[found[0]]


def _select_vertices(context: Context, ob: Object, indices: set[int]) -> None:
    _activate(context, ob)
    mesh = ob.data
    if mesh.library or mesh.override_library:
        raise UserError(f'"{ob.name}" is linked. Open its own file to select vertices.')
    for items in (mesh.polygons, mesh.edges):
        items.foreach_set("select", [False] * len(items))
    mesh.vertices.foreach_set("select", [index in indices for index in range(len(mesh.vertices))])
    context.tool_settings.mesh_select_mode = (True, False, False)
    bpy.ops.object.mode_set(mode="EDIT")


def _source_vertices(ob: Object, armature: Object, indices: list[int]) -> set[int]:
    """From a document's vertex numbers, which count after modifiers, back to those that the user can edit.

    Each vertex carries its place through the modifiers: Mirror copies it, and Subdivision blends it.
    """
    points = vertex_positions(ob.data)
    modifiers = read_stack(ob, armature).before
    if not modifiers:
        return {index for index in indices if index < len(points)}
    with Changes() as changes:
        copy = unskinned_copy(ob, modifiers, changes)
        copy.data.attributes.new(_ORIGIN, "FLOAT_VECTOR", "POINT").data.foreach_set("vector", points.ravel())
        mesh = applied_mesh(copy, changes)
        carried = mesh.attributes.get(_ORIGIN)
        # Modifiers that build a new mesh, such as Remesh, drop it; then the nearest vertex has to do.
        origins = read_array(carried.data, "vector", 3).reshape(-1, 3) if carried else vertex_positions(mesh)
    tree = KDTree(len(points))
    for index, point in enumerate(points):
        tree.insert(point, index)
    tree.balance()
    return {tree.find(origins[index])[1] for index in indices if index < len(origins)}
