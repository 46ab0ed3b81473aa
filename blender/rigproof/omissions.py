"""Finds what shapes or moves the character in Blender, and cannot go into a document."""

from collections import defaultdict
from pathlib import Path

import bpy
import numpy as np
from bpy.types import (
    ID,
    Action,
    Armature,
    Curve,
    FCurve,
    Key,
    Lattice,
    Mesh,
    Modifier,
    NodeTree,
    Object,
    Texture,
)

from .actions import Take
from .channel import Channel
from .frames import spread_frames
from .keying import is_display_only
from .modifier_stack import ModifierStack, is_simulation, is_skinned_by_another
from .notes import Notes
from .player import Player
from .references import library_path, missing_blocks
from .scene_objects import DRAWN_TYPES, RigObjects, has_faces
from .scene_setup import Changes
from .watching import evaluated, is_same, shown_instances

_SHAPING_DATA = (Object, Armature, Key, Mesh, Curve, Lattice, NodeTree, Texture)


def note_python_drivers(drivers: list[tuple[Channel, FCurve]], notes: Notes) -> None:
    """With scripts disabled, Blender still runs harmless expressions, and marks the others as invalid."""
    if not bpy.app.autoexec_fail:
        return
    variables = (variable for _, curve in drivers for variable in curve.driver.variables)
    read = {(target.id, target.data_path) for variable in variables for target in variable.targets}
    for channel, curve in drivers:
        driver = curve.driver
        needs_python = driver.type == "SCRIPTED" and not driver.is_simple_expression
        if needs_python and not driver.is_valid and _can_move_the_rig(channel, read):
            reason = f'The driver of "{channel.label}" needs Python, and the file\'s scripts were disabled.'
            notes.omit("PYTHON_DRIVER", channel.owner_name, reason)


def _can_move_the_rig(channel: Channel, read: set[tuple[object, str]]) -> bool:
    """A custom property counts only if another driver may read it."""
    if channel.is_custom and not isinstance(channel.struct, Modifier):
        key = f'["{bpy.utils.escape_identifier(channel.name)}"]'
        return any(key in path for _, path in read)
    return isinstance(channel.struct.id_data, _SHAPING_DATA) and not is_display_only(channel)


def note_switches(rig: RigObjects, takes: list[Take], player: Player, notes: Notes) -> None:
    """Meshes and modifiers that a take turns on or off, by its keys or through a driver."""
    drawn = {*rig.meshes, *rig.instancers.values()}
    saved = {channel: value for channel, value in player.switches.values() if channel.struct.id_data in drawn}
    if not saved:
        return
    with Changes() as changes:
        changes.callback(player.rewind)
        for curve in player.switches:
            changes.set(curve, "mute", False)
        for take in takes:
            player.play(take, saved)
            for frame in spread_frames(*take.span()):
                player.go_to(frame)
                for channel in (channel for channel, value in saved.items() if channel.read() != value):
                    reason = f'"{channel.label}" is turned on and off, which a rig document cannot hold.'
                    notes.omit("ANIMATION", rig.names[channel.struct.id_data], reason)


def note_simulations(rig: RigObjects, stacks: dict[Object, ModifierStack], notes: Notes) -> None:
    for ob, stack in stacks.items():
        for modifier in (*stack.before, *stack.after):
            if is_simulation(modifier):
                reason = f'The modifier "{modifier.name}" of "{ob.name}" is a simulation, which was not recorded.'
                notes.omit("ANIMATION", rig.names[ob], reason)


def note_missing_geometry(rig: RigObjects, notes: Notes) -> None:
    """Faces that Blender draws on the character in its present pose, and that are not in the document's meshes."""
    foreign = [ob for ob in rig.moved if is_skinned_by_another(ob, rig.armature)]
    notes.add("Only the placement was kept of objects that another armature skins", (ob.name for ob in foreign))
    drawn = {ob for ob in (*rig.moved, *rig.instancers.values()) if not ob.hide_render} - set(foreign)
    for ob in rig.objects:
        if ob in drawn and ob.type in DRAWN_TYPES and has_faces(evaluated(ob)):
            notes.omit("GEOMETRY", rig.names[ob], f'Only the placement of "{ob.name}" was kept, and not its faces.')
    # Looking through a large scene is slow, and most characters cannot make instances.
    if not any(ob.is_instancer or any(m.type != "ARMATURE" for m in ob.modifiers) for ob in drawn):
        return
    places = defaultdict(list)
    for ob in rig.instancers:
        places[rig.originals.get(ob, ob)].append(np.array(rig.world_matrix(ob)))
    for ob, instance in shown_instances():
        shape = instance.object
        if ob not in drawn or not instance.is_instance or shape.type != "MESH":
            continue
        # Blender lists the faces of a curve or a metaball as an instance too.
        if ob.type != "MESH" and shape.original == ob and instance.matrix_world == evaluated(ob).matrix_world:
            continue
        matrix = np.array(rig.instance_matrix(ob) @ instance.matrix_world)
        if shape.data.polygons and not any(is_same(matrix, place) for place in places[shape.original]):
            reason = f'"{rig.names[ob]}" shows instances, which were left out. Make them real to have them checked.'
            notes.omit("GEOMETRY", rig.names[ob], reason)


def note_load_warnings(sources: list[ID], notes: Notes) -> None:
    """What Blender lost when it opened the file."""
    saved_by = {bpy.data.filepath: bpy.data.version} | {library_path(each): each.version for each in bpy.data.libraries}
    for path, (major, minor, _) in saved_by.items():
        if path and (major, minor) > bpy.app.version[:2]:
            name, running = Path(path).name, bpy.app.version_string
            reason = f"Blender {major}.{minor} saved {name}, and Blender {running} read it, so parts may be lost."
            notes.omit("NEWER_FILE", name, reason)
    for block in missing_blocks():
        path = block.library.filepath
        notes.add("Linked data could not be found in", [path])
        if block in sources or isinstance(block, Action):
            notes.omit("MISSING_DATA", block.name, f'"{block.name}" could not be loaded from {path}.')
