from bpy.types import Context, Object


def active_armature(context: Context) -> Object | None:
    """The active object, or the armature that deforms or carries it."""
    ob = context.view_layer.objects.active
    while ob and ob.type != "ARMATURE":
        ob = ob.find_armature() or ob.parent
    return ob


def active_armature_name(context: Context) -> str | None:
    armature = active_armature(context)
    return armature.name_full if armature else None
