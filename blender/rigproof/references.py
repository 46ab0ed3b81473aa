"""What the blocks of a file name and hold. Whether one of them moves another is for watching.py to find."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import bpy
from bpy.types import ID, Library, Node, NodeTree, Object, Scene, bpy_struct


def pointed_at(struct: bpy_struct, kind: type = Object) -> Iterator[ID]:
    """The objects, or the blocks of another kind, that a constraint or a modifier names."""
    for each in (struct, *getattr(struct, "targets", ())):
        for prop in each.bl_rna.properties:
            if prop.type == "POINTER" and isinstance(value := getattr(each, prop.identifier), kind):
                yield value


def all_nodes(tree: NodeTree | None) -> Iterator[Node]:
    """Also those within node groups."""
    for node in tree.nodes if tree else ():
        yield node
        yield from all_nodes(getattr(node, "node_tree", None))


def with_parents(ob: Object | None) -> Iterator[Object]:
    while ob:
        yield ob
        ob = ob.parent


def animatable_blocks() -> list[ID]:
    """Everything in the file that can play an action, with the node trees inside materials and the like."""
    kinds = (prop.identifier for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION")
    blocks = [block for kind in kinds if kind != "all_ids" for block in getattr(bpy.data, kind)]
    blocks += [tree for block in blocks if (tree := getattr(block, "node_tree", None))]
    return [block for block in dict.fromkeys(blocks) if hasattr(block, "animation_data")]


def with_users(blocks: Iterable[ID]) -> set[ID]:
    """The blocks and all that refer to them, however indirectly, by Blender's own count of users."""
    users, found = bpy.data.user_map(), set(blocks)
    waiting = list(found)
    while waiting:
        # A scene uses everything in it.
        new = {user for user in users.get(waiting.pop(), ()) if not isinstance(user, Scene)} - found
        found |= new
        waiting += new
    return found


def missing_blocks() -> list[ID]:
    """The placeholders for linked data that could not be found."""
    return [block for library in bpy.data.libraries for block in library.users_id if _is_missing(block)]


def library_path(library: Library) -> str:
    # Once a file is open, the paths of indirect libraries too are relative to that file.
    return os.path.normpath(bpy.path.abspath(library.filepath))


def _is_missing(block: ID) -> bool:
    if hasattr(block, "is_missing"):
        return block.is_missing
    return not block.library.packed_file and not Path(library_path(block.library)).exists()
