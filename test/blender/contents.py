"""What the extractor says about actions, modifiers and what it cannot carry, against Blender's own readouts.

blender -b --factory-startup --python-exit-code 1 --python test/blender/contents.py
"""

import random
import sys
import unittest
from pathlib import Path
from unittest import mock

import bpy
import numpy as np

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import (  # noqa: E402
    action_fcurves,
    add_armature,
    add_empty,
    add_object,
    add_strip,
    animate,
    clear_scene,
    drive,
    fcurves,
    put_away,
)
from characters import Character, world_vertices  # noqa: E402
from rigproof import final_poses  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.slots import HAS_SLOTS  # noqa: E402


def named(items):
    return {item["name"]: item for item in items}


class Case(unittest.TestCase):
    def setUp(self):
        clear_scene()
        self.rng = random.Random(1)
        self.hero = Character(self.rng)
        self.hero.frames = (1, 5, 9)
        self.hero.act("Walk")
        self.armature, self.body = self.hero.armature, self.hero.body

    def actions(self, **options):
        """Without the owners' slots, which only some versions have."""
        actions = extract("Armature", **options)["actions"]
        for owner in (owner for action in actions for owner in action["owners"]):
            owner.pop("slot", None)
        return named(actions)

    def mesh(self, name="Body"):
        return named(extract("Armature")["meshes"])[name]

    def omissions(self):
        return [(each["kind"], each["name"]) for each in extract("Armature").get("omissions", ())]


class Actions(Case):
    def test_each_stands_alone_and_the_scene_joins_the_active_ones(self):
        key = self.hero.shape_key()
        key.id_data.animation_data_create().action = bpy.data.actions.new("Grin")
        animate(self.rng, key, "value")
        actions = self.actions()
        walk, grin = {"object": "Armature", "active": True}, {"object": "Body", "shape_keys": True, "active": True}
        self.assertEqual(
            [(name, action["kind"], action["owners"]) for name, action in actions.items()],
            [("Walk", "ACTION", [walk]), ("Grin", "ACTION", [grin]), ("Scene", "SCENE", [walk, grin])],
        )
        self.assertEqual([curve["data_path"] for curve in actions["Grin"]["fcurves"]], ['key_blocks["Smile"].value'])
        self.assertCountEqual(actions["Scene"]["fcurves"], actions["Walk"]["fcurves"] + actions["Grin"]["fcurves"])

    def test_tracks_manual_range_and_an_action_without_curves(self):
        walk = put_away(self.armature, "Walk")
        walk.use_frame_range, walk.frame_start, walk.frame_end = True, 2, 20
        add_strip(self.armature, walk, 1, "Locomotion")
        add_strip(self.armature, bpy.data.actions.new("Still"), 1, "Nothing")
        bpy.data.actions.new("Unused and empty")
        actions = self.actions()
        self.assertEqual(
            {name: a["kind"] for name, a in actions.items()}, {"Walk": "ACTION", "Still": "ACTION", "NLA": "NLA"}
        )
        self.assertEqual(actions["Walk"]["owners"], [{"object": "Armature", "nla_tracks": ["Locomotion"]}])
        self.assertEqual(actions["Walk"]["frame_range"], [2, 20])
        self.assertEqual(actions["Still"]["fcurves"], [])

    def test_a_retimed_track_plays_alone_and_the_solo_track_comes_back(self):
        walk = put_away(self.armature, "Walk")
        add_strip(self.armature, walk, 1, "Slow").scale = 2
        add_strip(self.armature, walk, 1, "Plain")
        slow, plain = self.armature.animation_data.nla_tracks
        slow.mute, plain.is_solo = True, True
        take = self.actions()["Slow"]
        self.assertEqual((take["kind"], take["owners"]), ("NLA", [{"object": "Armature", "nla_tracks": ["Slow"]}]))
        self.assertEqual((slow.is_solo, slow.mute, plain.is_solo), (False, True, True))
        start, end = walk.frame_range
        curves = {(curve.data_path, curve.array_index): curve for curve in action_fcurves(walk)}
        for curve in take["fcurves"]:
            own = curves[curve["data_path"], curve["array_index"]]
            frame, value = curve["keyframe_points"][-1]["co"]
            self.assertEqual(frame, 1 + 2 * (end - start))
            self.assertAlmostEqual(value, own.evaluate(end), 5)

    def test_a_curve_of_a_deleted_bone(self):
        fcurves(self.armature).new('pose.bones["Gone"].scale')
        self.assertEqual(self.actions()["Walk"]["broken_paths"], ['pose.bones["Gone"].scale'])

    def test_rest_position_is_recorded(self):
        self.armature.data.pose_position = "REST"
        self.assertEqual(extract()["armature"]["pose_position"], "REST")

    def test_a_driver_is_baked_into_the_action_that_causes_it(self):
        put_away(self.armature, "Walk")
        noisy, *_ = animate(self.rng, self.hero.bones[0], "location")
        noisy.modifiers.new("NOISE")
        self.armature.animation_data.action.name = "Hop"
        drive(self.hero.shape_key(), "value", -1, self.armature, 'pose.bones["Bone0"].location.y', "0.5 + value")
        baked = {name: [c["baked"] for c in a["fcurves"] if "baked" in c] for name, a in self.actions().items()}
        self.assertEqual(baked, {"Hop": ["KEYS", "DRIVER"], "Walk": []})

    def test_a_driver_is_also_baked_with_the_other_actions_channels_at_rest(self):
        put_away(self.armature, "Walk")
        bone = self.hero.bones[0]
        animate(self.rng, bone, "location")
        put_away(self.armature, "Hop")
        bone.location.y = 0.25
        drive(self.hero.shape_key(), "value", -1, self.armature, 'pose.bones["Bone0"].location.y', "0.5 + value")
        actions = self.actions()
        (curve,) = actions["Walk"]["fcurves_from_rest"]
        np.testing.assert_allclose([key["co"] for key in curve["keyframe_points"]], [[1, 0.5], [9, 0.5]], 1e-6)
        self.assertNotIn("fcurves_from_rest", actions["Hop"])

    def test_an_action_left_on_the_mesh_is_still_the_armatures(self):
        animate(self.rng, self.armature, "location")
        self.body.animation_data_create().action = walk = put_away(self.armature, "Walk")
        if HAS_SLOTS:
            self.body.animation_data.action_slot = walk.slots[0]
        self.assertEqual([owner["object"] for owner in self.actions()["Walk"]["owners"]], ["Armature", "Body"])

    def test_actions_of_other_things_need_no_clip(self):
        twin = add_armature(self.rng, 6, "Twin")
        animate(self.rng, twin.pose.bones[0], "location")
        twin.animation_data.action.name = "Theirs"
        animate(self.rng, add_empty(self.rng, "Door"), "location")
        constraint = self.hero.bones[0].constraints.new("ACTION")
        constraint.action = self.armature.animation_data.action.copy()
        constraint.action.name = "Fist"
        library = self.armature.animation_data.action.copy()
        library.name = "Library"
        for frame in self.hero.frames:
            library.pose_markers.new("Pose").frame = frame
        kinds = {name: action["kind"] for name, action in self.actions().items()}
        self.assertEqual(kinds, {"Walk": "ACTION", "Theirs": "BORROWED", "Fist": "CONSTRAINT", "Library": "POSES"})


class Meshes(Case):
    def test_a_plain_mesh_says_that_it_has_no_modifiers(self):
        self.body.modifiers.new("Collision", "COLLISION")
        self.body.modifiers.new("Unaimed", "LATTICE")
        self.assertEqual(self.mesh()["stack"], {"modifiers": []})

    def test_a_shape_key_lists_only_the_vertices_that_it_moves(self):
        self.body.shape_key_add(name="Basis")
        self.body.shape_key_add(name="Dent").data[7].co = (1, 2, 3)
        basis, dent = self.mesh()["shape_keys"]
        self.assertEqual((basis["vertices"], dent["vertices"], dent["positions"]), ([], [7], [1, 2, 3]))

    def test_linked_duplicates_and_disabled_meshes(self):
        twin = self.body.copy()
        twin.name, twin.hide_viewport = "Twin", True
        bpy.context.scene.collection.objects.link(twin)
        facts = [(mesh["shared_data"], mesh.get("disabled")) for mesh in (self.mesh(), self.mesh("Twin"))]
        self.assertEqual(facts, [("Body", None), ("Body", True)])

    def test_normals_are_those_of_the_basis(self):
        self.body.data.polygons.foreach_set("use_smooth", [False] * len(self.body.data.polygons))
        self.hero.shape_key().value = 1
        self.body.data.calc_loop_triangles()
        faces = self.body.data.polygons
        wanted = [faces[each.polygon_index].normal for each in self.body.data.loop_triangles for _ in range(3)]
        np.testing.assert_allclose(self.mesh()["corner_normals"], np.ravel(wanted), atol=1e-4)

    def test_custom_normals_are_kept(self):
        data = self.body.data
        data.polygons.foreach_set("use_smooth", [True] * len(data.polygons))
        if hasattr(data, "use_auto_smooth"):
            data.use_auto_smooth = True
        data.normals_split_custom_set_from_vertices([(0, 0, 1)] * len(data.vertices))
        np.testing.assert_allclose(np.reshape(self.mesh()["corner_normals"], (-1, 3))[:, 2], 1, atol=1e-2)

    def test_variants(self):
        self.hero.shape_key()
        self.hero.add_modifier("MIRROR", before=True).use_mirror_merge = False
        self.hero.add_modifier("SOLIDIFY", before=False)
        mesh = self.mesh()
        stack = mesh["stack"]
        self.assertEqual(
            [(m["type"], m["stage"]) for m in stack["modifiers"]], [("MIRROR", "BEFORE"), ("SOLIDIFY", "AFTER")]
        )
        for geometry, vertices in ((stack["unmodified"], 40), (mesh, 80), (stack["applied"], 160)):
            self.assertEqual(len(geometry["positions"]), 3 * vertices)
            self.assertEqual(len(geometry["weights"]["counts"]), vertices)
            self.assertEqual(len(geometry["corner_normals"]), 3 * len(geometry["triangles"]))
            self.assertEqual([len(key["positions"]) for key in geometry["shape_keys"]], [0, *[3 * vertices] * 2])

    def assert_final_poses(self, name, frames):
        bpy.context.scene.frame_set(1)
        poses = self.mesh(name)["stack"]["final_poses"]
        self.assertEqual([pose.get("frame") for pose in poses], [None, *frames])
        for pose in poses:
            bpy.context.scene.frame_set(pose.get("frame", 1))
            np.testing.assert_allclose(pose["positions"], world_vertices([bpy.data.objects[name]]), atol=1e-5)

    def test_final_poses_are_what_blender_shows(self):
        self.armature.location.x = 5
        self.hero.add_modifier("SUBSURF", before=False)
        self.assert_final_poses("Body", range(1, 10))
        with mock.patch.object(final_poses, "_VERTEX_BUDGET", 5 * 130 + 1):
            self.assert_final_poses("Body", [1, 3, 5, 7, 9])

    def test_a_mesh_that_only_a_modifier_ties_to_the_rig(self):
        cape = self.hero.boxes("Cape", [self.hero.bones[1].head])
        hook = cape.modifiers.new("Hook", "HOOK")
        hook.object, hook.subtarget = self.armature, "Bone3"
        hook.vertex_indices_set([0, 1])
        self.assert_final_poses("Cape", range(1, 10))

    def test_edge_split_does_not_change_the_topology_but_a_weld_does(self):
        self.hero.add_modifier("SUBSURF", before=False)
        self.hero.add_modifier("EDGE_SPLIT", before=False).split_angle = 0.8
        stack = self.mesh()["stack"]
        self.assertNotIn("topology_changes", stack)
        self.assertEqual(
            {len(pose["positions"]) for pose in stack["final_poses"]}, {len(stack["applied"]["positions"])}
        )
        self.assertGreater(len(stack["applied"]["positions"]), 3 * 130)
        self.hero.add_modifier("WELD", before=False).merge_threshold = 0.09
        self.assertTrue(self.mesh()["stack"]["topology_changes"])

    def test_text_on_a_bone_is_a_mesh(self):
        badge = add_object("Badge", bpy.data.curves.new("Badge", "FONT"))
        badge.data.body = "I"
        badge.parent, badge.parent_type, badge.parent_bone = self.armature, "BONE", "Bone2"
        self.assertGreater(len(self.mesh("Badge")["triangles"]), 0)
        self.assertEqual(self.mesh("Badge")["object_type"], "FONT")

    def test_hidden_meshes_and_helpers(self):
        cage = self.hero.skinned("Cage", self.hero.bones[1:2])
        cage.hide_render = True
        cage.hide_set(True)
        self.hero.add_modifier("SHRINKWRAP", before=False).target = cage
        flags = {"hide_viewport", "hide_render", "helper"}
        self.assertEqual((flags & self.mesh("Cage").keys(), flags & self.mesh().keys()), (flags, set()))

    def test_excluded_collections(self):
        backup = bpy.data.collections.new("Backup")
        bpy.context.scene.collection.children.link(backup)
        bpy.context.view_layer.layer_collection.children["Backup"].exclude = True

        def exclude(ob):
            bpy.context.scene.collection.objects.unlink(ob)
            backup.objects.link(ob)
            bpy.context.view_layer.update()
            return self.mesh("Old").get("hide_render"), extract()["armature"].get("excluded")

        self.assertEqual(exclude(self.hero.skinned("Old", self.hero.bones[1:2])), (True, None))
        self.assertEqual(exclude(self.armature), (None, True))


class Omissions(Case):
    def test_absolute_shape_keys(self):
        keys = self.hero.shape_key().id_data
        keys.use_relative, keys.eval_time = False, 10
        self.assertEqual(self.omissions(), [])
        animate(self.rng, keys, "eval_time", reach=5)
        self.assertEqual(self.omissions(), [("ANIMATION", "Body")])

    def test_keyed_visibility(self):
        for frame in (1, 5):
            self.body.hide_viewport = frame == 5
            self.body.keyframe_insert("hide_viewport", frame=frame)
        self.assertEqual(self.omissions(), [("ANIMATION", "Body")])

    def test_keyed_vertices(self):
        animate(self.rng, self.body.data.vertices[0], "co")
        self.assertEqual(self.omissions(), [("ANIMATION", "Body")])

    def test_cloth(self):
        self.body.modifiers.new("Cloth", "CLOTH")
        self.assertEqual(self.omissions(), [("ANIMATION", "Body")])

    def test_an_instance_on_each_vertex(self):
        self.hero.boxes("Stud", [self.hero.bones[1].head]).parent = self.body
        self.body.instance_type = "VERTS"
        self.assertEqual(self.omissions(), [("GEOMETRY", "Body")])

    def test_a_shape_key_that_opens_a_seam(self):
        self.body.data.vertices[0].co.x = 0
        self.hero.shape_key().id_data.key_blocks["Frown"].data[0].co.x = 0
        self.hero.add_modifier("MIRROR", before=True)
        self.assertEqual(self.omissions(), [("SHAPE_KEY", "Smile"), ("ANIMATION", "Body")])


assert unittest.main(argv=["contents.py"], exit=False).result.wasSuccessful()
