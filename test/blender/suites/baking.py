"""Motion that the extractor has to bake or to sort out: drivers, NLA, curve modifiers, constrained objects."""

import bpy
from builders import (
    Case,
    add_armature,
    add_empty,
    add_mesh,
    add_shape_keys,
    add_strip,
    animate,
    animate_transform,
    drive,
    pose,
    put_away,
    transform,
    vector,
)
from rigproof.values import plain

TOLERANCE = 1e-4
COUNT = 14
FRAMES = (1, 3, 6)


def drivers(rng, armature):
    first, second, third = armature.pose.bones
    first["bend.it"] = 0.2
    for frame in FRAMES:
        first["bend.it"] = rng.random()
        first.keyframe_insert('["bend.it"]', frame=frame)
    control = add_empty(rng, "Control")
    animate(rng, control, "location", (2, 8))
    drive(second, "scale", 1, armature, 'pose.bones["Bone0"]["bend.it"]', "1 + value")
    drive(third, "scale", 0, control, "location.x", "2 + sin(value)")
    smile, _ = add_shape_keys(rng, add_mesh(rng, armature, 6))
    drive(smile, "value", -1, armature, 'pose.bones["Bone1"].scale.y', "value * 0.4")


def clock(rng, armature):
    bpy.context.scene.frame_end = 6
    drive(armature.pose.bones[0], "location", 2, armature, "location.x", "value + frame / 10")


def several_actions(rng, armature):
    """Each keys another bone, so a pose that leaked from one into the next would show."""
    smile, _ = add_shape_keys(rng, add_mesh(rng, armature, 6))
    animate(rng, smile, "value", FRAMES)
    put_away(smile.id_data, "Grin")
    for name, bone in zip(("Walk", "Wave"), armature.pose.bones, strict=False):
        animate(rng, bone, "scale", FRAMES)
        put_away(armature, name)
    animate(rng, armature.pose.bones[2], "scale", FRAMES)


def nla(rng, armature):
    first, second, _ = armature.pose.bones
    animate_transform(rng, first, FRAMES)
    add_strip(armature, put_away(armature, "Walk"), 1, "Base").repeat = 1.5
    animate(rng, first, "location", FRAMES)
    strip = add_strip(armature, put_away(armature, "Lean"), 3, "Layer")
    strip.blend_type, strip.blend_in = rng.choice(("ADD", "COMBINE", "REPLACE")), 2
    animate(rng, second, "scale", FRAMES)
    armature.animation_data.action_influence = 0.5


def curve_modifiers(rng, armature):
    curves = animate(rng, armature.pose.bones[0], "location", FRAMES) + animate(rng, armature, "scale", FRAMES, 0.1)
    for curve, kind in zip(curves, ("NOISE", "STEPPED", "FNGENERATOR", "LIMITS"), strict=False):
        curve.modifiers.new("CYCLES")
        curve.modifiers.new(kind)
    curves[-1].convert_to_samples(1, 7)


def constrained_objects(rng, armature):
    """A prop held by a stretched bone is sheared."""
    animate_transform(rng, armature.pose.bones[0], FRAMES)
    prop = add_empty(rng, "Prop")
    holding = prop.constraints.new("CHILD_OF")
    holding.target, holding.subtarget, holding.set_inverse_pending = armature, "Bone2", False
    add_empty(rng, "Tip").parent = prop
    leader = add_empty(rng, "Leader")
    animate(rng, leader, "location", FRAMES)
    armature.constraints.new("COPY_LOCATION").target = leader


def odd_parents(rng, armature):
    animate_transform(rng, armature.pose.bones[0], FRAMES)
    mesh = add_mesh(rng, armature, 6)
    mesh.parent = armature
    button = add_empty(rng, "Button")
    button.parent, button.parent_type, button.parent_vertices = mesh, "VERTEX_3", (0, 1, 2)
    horse = add_armature(rng, ["Saddle"], "Horse")
    animate_transform(rng, horse.pose.bones[0], FRAMES)
    armature.parent, armature.parent_type, armature.parent_bone = horse, "BONE", "Saddle"


def deltas(rng, armature):
    animate(rng, armature, "delta_location", FRAMES)
    prop = add_empty(rng, "Prop")
    prop.parent, prop.parent_type, prop.parent_bone = armature, "BONE", "Bone1"
    prop.delta_scale, prop.delta_location = (1, -2, 0.5), vector(rng)
    animate_transform(rng, prop, FRAMES)


def rotation_modes(rng, armature):
    bone = armature.pose.bones[1]
    for frame, mode in zip(FRAMES, ("XYZ", "QUATERNION", "ZXY"), strict=True):
        transform(rng, bone, modes=[mode])
        for name in ("rotation_mode", "rotation_euler", "rotation_quaternion"):
            bone.keyframe_insert(name, frame=frame)


def hinge(rng, armature):
    """Scales are uniform: under a stretched parent, no basis could undo the switch."""
    for bone in armature.pose.bones:
        bone.scale = [rng.uniform(0.5, 2)] * 3
        animate(rng, bone, "location", FRAMES)
    for frame in FRAMES:
        armature["hinge"] = float(frame == 3)
        armature.keyframe_insert('["hinge"]', frame=frame)
    for bone in armature.data.bones:
        flag = rng.choice(("use_inherit_rotation", "use_local_location"))
        drive(bone, flag, -1, armature, '["hinge"]', "value > 0.5")


def bendy_rest(rng, armature):
    """Rigify's Rubber Tweak drives the ease of the rest bone, not of the pose bone."""
    add_mesh(rng, armature, 9)
    animate(rng, armature.pose.bones[0], "location", FRAMES)
    for bone in armature.data.bones:
        bone.bbone_segments = 4
        drive(bone, "bbone_easein", -1, armature, 'pose.bones["Bone0"].location.x', "1 + value")
        drive(bone, "bbone_curveoutx", -1, armature, 'pose.bones["Bone0"].location.y', "value / 4")


def driven_under_action(rng, armature):
    """The constraint must read the action's keys, and not the driver's curve that is baked beside them."""
    first, second, _ = armature.pose.bones
    animate(rng, first, "location", FRAMES)
    animate(rng, second, "location", FRAMES)
    drive(second, "scale", 0, armature, 'pose.bones["Bone0"].location.x', "2 + value")
    constraint = second.constraints.new("ACTION")
    constraint.action, constraint.frame_start, constraint.frame_end = armature.animation_data.action, 1, 6
    constraint.use_eval_time, constraint.eval_time = True, rng.random()


def switches(rng, armature):
    constraint = armature.pose.bones[1].constraints.new("COPY_ROTATION")
    constraint.target = add_empty(rng)
    smile, _ = add_shape_keys(rng, add_mesh(rng, armature, 6))
    animate(rng, smile, "value", FRAMES)
    for frame in FRAMES:
        constraint.enabled = smile.mute = frame == 3
        constraint.keyframe_insert("enabled", frame=frame)
        smile.keyframe_insert("mute", frame=frame)


def hidden(rng, armature):
    """Disabled, excluded, keyed out of sight, and in Rest Position."""
    animate_transform(rng, armature.pose.bones[0], FRAMES)
    mesh = add_mesh(rng, armature, 6)
    for frame, hide in ((1, False), (2, True)):
        mesh.hide_viewport = hide
        mesh.keyframe_insert("hide_viewport", frame=frame)
    attic, scene = bpy.data.collections.new("Attic"), bpy.context.scene
    scene.collection.children.link(attic)
    attic.objects.link(armature)
    scene.collection.objects.unlink(armature)
    bpy.context.view_layer.layer_collection.children["Attic"].exclude = True
    armature.data.pose_position = "REST"


SCENES = (
    *(drivers, clock, several_actions, nla, curve_modifiers),
    *(constrained_objects, odd_parents, deltas, rotation_modes, hinge, bendy_rest, hidden),
    *(driven_under_action, switches),
)
TIMELINES = {clock: "Scene", nla: "NLA", **dict.fromkeys((constrained_objects, odd_parents, deltas, switches), "Scene")}


def timeline_pose(armature, action, frame):
    """Read without the extractor, whose own readouts would agree with it even if it played the wrong thing."""
    # From 4.4 to 5.2, a keyed change of rotation mode overwrites keyed angles until the frame is evaluated again.
    for _ in range(2):
        bpy.context.scene.frame_set(frame)
    posed = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    bones = [{"name": b.name, "matrix_world": plain(posed.matrix_world @ b.matrix)} for b in posed.pose.bones]
    return {"action": action or armature.animation_data.action.name, "frame": frame, "bones": bones}


def build(rng, index):
    armature = transform(rng, add_armature(rng, 3, chain=True))
    pose(rng, armature)
    scene = SCENES[index % len(SCENES)]
    scene(rng, armature)
    played = [] if scene is hidden else [timeline_pose(armature, TIMELINES.get(scene), frame) for frame in (2, 5)]
    bpy.context.scene.frame_set(rng.randint(1, 6))
    return Case(scene.__name__, armature="Armature", edit=lambda rig: rig["expected"].extend(played))
