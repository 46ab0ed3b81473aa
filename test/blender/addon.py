"""Installs the add-on's zip and uses it as an artist would, against a running service.

blender -b --factory-startup --python-exit-code 1 --python test/blender/addon.py -- ZIP URL TOKEN FOLDER

Blender's user folders must point somewhere disposable.
"""

import json
import random
import sys
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bmesh
import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from builders import add_armature, add_object, animate, clear_scene  # noqa: E402

ZIP, URL, TOKEN, FOLDER = sys.argv[-4:]
IS_EXTENSION = bpy.app.version >= (4, 2)
MODULE = "bl_ext.user_default.rigproof" if IS_EXTENSION else "rigproof"


def setUpModule():
    if IS_EXTENSION:
        bpy.ops.extensions.package_install_files(filepath=ZIP, repo="user_default", enable_on_install=True)
    else:
        bpy.ops.preferences.addon_install(filepath=ZIP)
        bpy.ops.preferences.addon_enable(module=MODULE)


class Addon(unittest.TestCase):
    def setUp(self):
        """A mirrored triangle, whose vertex 2 alone has two bones; and an arm that the action scales."""
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        clear_scene()
        rng = random.Random(1)
        self.armature = add_armature(rng, ["Hips", "Arm"], "Hero", chain=True)
        animate(rng, self.armature.pose.bones["Arm"], "scale")
        data = bpy.data.meshes.new("Body")
        data.from_pydata([(1, 0, 0), (2, 0, 0), (1, 1, 0)], [], [(0, 1, 2)])
        self.mesh = add_object("Body", data)
        self.mesh.vertex_groups.new(name="Hips").add([0, 1, 2], 1, "REPLACE")
        self.mesh.vertex_groups.new(name="Arm").add([2], 1, "REPLACE")
        self.mesh.modifiers.new("Mirror", "MIRROR")
        self.mesh.modifiers.new("Armature", "ARMATURE").object = self.armature
        add_armature(rng, 1, "Extra")
        bpy.context.view_layer.objects.active = self.mesh
        self.settings = bpy.context.preferences.addons[MODULE].preferences
        self.settings.url, self.settings.token = URL, TOKEN
        self.findings = bpy.context.window_manager.rigproof
        self.findings.target = "none"

    def check_and_select(self, key):
        self.findings.target = "goldsrc"
        bpy.ops.rigproof.check()
        self.assertFalse(self.findings.ok)
        entries = enumerate(self.findings.entries)
        self.findings.index = next(i for i, entry in entries if entry.kind == "error" and key in entry.where())
        bpy.ops.rigproof.select()

    def selected_vertices(self):
        self.assertEqual(bpy.context.mode, "EDIT_MESH")
        return [vertex.index for vertex in bmesh.from_edit_mesh(self.mesh.data).verts if vertex.select]

    def test_exports(self):
        path = Path(FOLDER, "hero.json")
        bpy.ops.export_scene.rigproof(filepath=str(path), frames="2,3.5")
        rig = json.loads(path.read_text())
        self.assertEqual([pose.get("frame") for pose in rig["expected"]], [None, 2, 3.5])
        self.assertEqual(len(rig["meshes"][0]["positions"]), 6 * 3)

    def test_says_why_it_cannot_export(self):
        with self.assertRaisesRegex(RuntimeError, "cannot be written"):
            bpy.ops.export_scene.rigproof(filepath=str(Path(FOLDER, "missing", "hero.json")))

    def test_checks(self):
        bpy.ops.rigproof.check()
        self.assertEqual(self.findings.summary, '"Hero" is OK. Compared 5 poses, 10 bones and 30 vertices.')

    def test_selects_vertices(self):
        self.check_and_select("vertices")
        self.assertEqual(self.findings.current().name, "TOO_MANY_INFLUENCES")
        self.assertEqual(self.selected_vertices(), [2])

    def test_selects_the_source_of_a_mirrored_vertex(self):
        self.check_and_select("vertices")
        self.findings.current().place = json.dumps({"mesh": "Body", "vertices": [4]})
        bpy.ops.rigproof.select()
        self.assertEqual(self.selected_vertices(), [1])

    def test_selects_bones(self):
        self.check_and_select("bones")
        self.assertEqual([bone.name for bone in bpy.context.selected_pose_bones], ["Arm"])

    def test_draws_the_report(self):
        self.check_and_select("bones")
        context = SimpleNamespace(region=SimpleNamespace(width=9000), preferences=mock.Mock())
        context.preferences.system.ui_scale = 1
        context.window_manager, context.view_layer = bpy.context.window_manager, bpy.context.view_layer
        layout = mock.Mock()
        bpy.types.RIGPROOF_PT_check.draw(SimpleNamespace(layout=layout), context)
        self.assertIn(self.findings.current().message, [call.kwargs.get("text") for call in layout.mock_calls])

    def test_explains_a_bad_setting(self):
        for field, value, message in (
            ("token", "wrong", "wants a token"),
            ("url", f"{URL}/elsewhere", "answered 404"),
            ("url", "127.0.0.1", "not an http"),
        ):
            self.settings.url, self.settings.token = URL, TOKEN
            setattr(self.settings, field, value)
            with self.subTest(value), self.assertRaisesRegex(RuntimeError, message):
                bpy.ops.rigproof.check()

    @unittest.skipUnless(IS_EXTENSION, "Blender has had this setting since 4.2")
    def test_stays_offline_unless_allowed(self):
        self.settings.url = "http://rigproof.invalid"
        opening = mock.patch("urllib.request.OpenerDirector.open")
        with opening as opened, self.assertRaisesRegex(RuntimeError, "Allow Online Access"):
            bpy.ops.rigproof.check()
        opened.assert_not_called()

    def test_can_be_turned_off_and_on(self):
        bpy.ops.preferences.addon_disable(module=MODULE)
        self.assertFalse(hasattr(bpy.types, "RIGPROOF_PT_check"))
        bpy.ops.preferences.addon_enable(module=MODULE)
        self.assertEqual(bpy.context.preferences.addons[MODULE].preferences.url, "http://127.0.0.1:3000")


assert unittest.main(argv=["addon.py"], exit=False).result.wasSuccessful()
