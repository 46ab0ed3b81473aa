"""Asks Blender what it evaluates and what it shows, so that no list of the ways to move a thing is needed."""

from collections.abc import Iterable, Iterator

import bpy
import numpy as np
from bpy.types import ID, Depsgraph, DepsgraphObjectInstance, Object, Scene

from .values import read_array, vertex_positions

# For each object, the matrix and the vertices of itself and of every instance that it makes.
Snapshot = dict[Object, list[np.ndarray]]


def evaluated(ob: Object) -> Object:
    return ob.evaluated_get(bpy.context.evaluated_depsgraph_get())


def evaluated_points(ob: Object) -> np.ndarray:
    """The vertices after shape keys and modifiers, in the object's own space, one a row."""
    deformed = evaluated(ob)
    mesh = deformed.to_mesh()
    points = vertex_positions(mesh) if mesh else np.empty((0, 3), np.float32)
    deformed.to_mesh_clear()
    return points


def pose_matrices(armature: Object) -> np.ndarray:
    """In the armature's space, and row by row, where foreach_get gives a matrix column by column."""
    return read_array(evaluated(armature).pose.bones, "matrix", 16).reshape(-1, 4, 4).transpose(0, 2, 1)


def reevaluated_after(blocks: Iterable[ID]) -> set[ID]:
    """What Blender places or shapes anew when these blocks change. Nothing else can follow them."""
    found = set()

    def collect(_: Scene, graph: Depsgraph) -> None:
        found.update(u.id.original for u in graph.updates if u.is_updated_transform or u.is_updated_geometry)

    bpy.context.view_layer.update()
    for block in blocks:
        block.update_tag()
    bpy.app.handlers.depsgraph_update_post.append(collect)
    try:
        bpy.context.view_layer.update()
    finally:
        bpy.app.handlers.depsgraph_update_post.remove(collect)
    return found


def influences(blocks: list[ID], objects: set[Object]) -> list[ID]:
    """Those of the blocks that any of the objects depends on. Most are innocent, so they are tried by halves."""
    if not blocks or objects.isdisjoint(reevaluated_after(blocks)):
        return []
    half = len(blocks) // 2
    return influences(blocks[:half], objects) + influences(blocks[half:], objects) if half else blocks


def shown_instances() -> Iterator[tuple[Object, DepsgraphObjectInstance]]:
    """Everything in the evaluated scene, each with the object that puts it there. An item lasts until the next."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        yield (instance.parent if instance.is_instance else instance.object).original, instance


def snapshot(objects: set[Object]) -> Snapshot:
    shown: Snapshot = {ob: [] for ob in objects}
    for ob, instance in shown_instances():
        if ob in shown:
            shown[ob].append(np.array(instance.matrix_world))
            if instance.object.type == "MESH":
                shown[ob].append(vertex_positions(instance.object.data))
    return shown


def is_same(first: np.ndarray, second: np.ndarray) -> bool:
    """Equal but for the rounding of float32."""
    return first.shape == second.shape and np.allclose(first, second, 0, 1e-5 * np.abs(first).max(initial=0))


def changed(before: Snapshot, after: Snapshot) -> set[Object]:
    return {ob for ob, was in before.items() if len(was) != len(after[ob]) or not all(map(is_same, was, after[ob]))}
