"""Installs the add-on's zip and uses it as an artist would, with the real command line.

blender -b --factory-startup --python-exit-code 1 --python test/blender/addon.py -- ZIP COMMAND TARGETS FOLDER

Blender's user folders must point somewhere disposable.
"""

import json
import random
import sys
import time
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bmesh
import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

from builders import add_armature, add_object, animate, clear_scene  # noqa: E402

ZIP, COMMAND, TARGETS, FOLDER = sys.argv[-4:]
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
        self.settings.command = COMMAND
        bpy.context.scene.rigproof_export = ""
        self.findings = bpy.context.window_manager.rigproof
        self.findings.target = "none"

    def press(self, button):
        """No timer runs in the background, so the test calls it."""
        with mock.patch.object(bpy.app.timers, "register") as register:
            button()
        poll = register.call_args.args[0]
        self.assertIsNotNone(poll(), "the button must return while the command still runs")
        self.assertFalse(button.poll())
        while seconds := poll():
            time.sleep(seconds)

    def check_and_select(self, key):
        self.findings.target = "goldsrc"
        self.press(bpy.ops.rigproof.check)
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

    def test_lists_every_target(self):
        listed = self.findings.bl_rna.properties["target"].enum_items.keys()
        self.assertEqual(listed, ["none", *TARGETS.split(",")])

    def test_does_not_call_a_rig_ok(self):
        self.press(bpy.ops.rigproof.check)
        self.assertEqual(self.findings.summary, "No export was judged. The rig alone has no errors.")
        self.assertFalse(self.findings.ok)

    def test_checks_a_file_that_packs_its_images_and_has_lost_one(self):
        lost = bpy.data.images.new("Reference", 1, 1)
        lost.source, lost.filepath, lost.use_fake_user = "FILE", str(Path(FOLDER, "lost.png")), True
        bpy.data.use_autopack = True
        self.addCleanup(setattr, bpy.data, "use_autopack", False)
        self.press(bpy.ops.rigproof.check)
        self.assertIn("The rig alone has no errors.", self.findings.summary)
        self.assertTrue(bpy.data.use_autopack)

    def test_exports_unsaved_work_and_then_sees_it_change(self):
        path = Path(FOLDER, "my hero.glb")
        bpy.context.scene.rigproof_export = str(path)
        self.press(bpy.ops.rigproof.export)
        self.assertEqual(self.findings.summary, "The export is OK. Grade: exact.")
        self.assertEqual(path.read_bytes()[:4], b"glTF")
        self.assertEqual(bpy.data.filepath, "")

        self.armature.scale *= 100
        self.press(bpy.ops.rigproof.check)
        self.assertEqual(self.findings.summary, "The export is not OK. Grade: broken.")
        cause = self.findings.current()
        self.assertEqual(cause.kind, "cause")
        self.assertTrue(cause.fix)
        self.assertLessEqual({self.findings.summary, cause.message, f"Fix: {cause.fix}"}, self.drawn_text())

    def drawn_text(self):
        context = SimpleNamespace(region=SimpleNamespace(width=9000), preferences=mock.Mock())
        context.preferences.system.ui_scale = 1
        context.window_manager, context.scene = bpy.context.window_manager, bpy.context.scene
        layout = mock.Mock()
        bpy.types.RIGPROOF_PT_check.draw(SimpleNamespace(layout=layout), context)
        return {call.kwargs.get("text") for call in layout.mock_calls}

    def test_selects_vertices_and_the_source_of_a_mirrored_one(self):
        self.check_and_select("vertices")
        self.assertEqual(self.findings.current().name, "TOO_MANY_INFLUENCES")
        self.assertEqual(self.selected_vertices(), [2])
        self.findings.current().place = json.dumps({"mesh": "Body", "vertices": [4]})
        bpy.ops.rigproof.select()
        self.assertEqual(self.selected_vertices(), [1])

    def test_selects_bones(self):
        self.check_and_select("bones")
        self.assertEqual([bone.name for bone in bpy.context.selected_pose_bones], ["Arm"])

    def test_shows_why_the_command_failed(self):
        bpy.context.scene.rigproof_export = str(Path(FOLDER, "absent.glb"))
        self.press(bpy.ops.rigproof.check)
        self.assertRegex(self.findings.summary, "absent.glb: there is no such file")
        self.assertFalse(self.findings.ok)

    def test_explains_a_bad_setting(self):
        with self.assertRaisesRegex(RuntimeError, "Choose a .glb"):
            bpy.ops.rigproof.export()
        self.settings.command = "no-such-rigproof"
        with self.assertRaisesRegex(RuntimeError, "was not found"):
            bpy.ops.rigproof.check()

    def test_can_be_turned_off_and_on(self):
        bpy.ops.preferences.addon_disable(module=MODULE)
        self.assertFalse(hasattr(bpy.types, "RIGPROOF_PT_check"))
        bpy.ops.preferences.addon_enable(module=MODULE)
        self.assertEqual(bpy.context.preferences.addons[MODULE].preferences.command, "rigproof")


assert unittest.main(argv=["addon.py"], exit=False).result.wasSuccessful()
