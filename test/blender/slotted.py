"""How the slots of an action are handed out. Blender before 4.4 has none, and skips these tests.

blender -b --factory-startup --python-exit-code 1 --python test/blender/slotted.py
"""

import random
import sys
import unittest
from pathlib import Path

import bpy

HERE = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path[:0] = [str(HERE), str(HERE.parent.parent / "blender")]

from builders import add_armature, add_empty, add_mesh, add_shape_keys, add_strip, clear_scene, drive  # noqa: E402
from rigproof.document import extract  # noqa: E402
from rigproof.slots import HAS_SLOTS  # noqa: E402

BONE, KEY = 'pose.bones["Bone0"].location', 'key_blocks["Smile"].value'


@unittest.skipUnless(HAS_SLOTS, "Actions have slots from Blender 4.4.")
class Slots(unittest.TestCase):
    def setUp(self):
        clear_scene()
        self.rng = random.Random(1)
        self.hero = add_armature(self.rng, 1, "Hero")
        self.keys = add_shape_keys(self.rng, add_mesh(self.rng, self.hero, 3))[0].id_data
        self.action = bpy.data.actions.new("Walk")
        self.strip = self.action.layers.new("Layer").strips.new(type="KEYFRAME")

    def slot(self, name, kind, path, owner=None):
        """Its curve runs from 0 on frame 1 to 0.5 on frame 5. The `owner` plays it."""
        slot = self.action.slots.new(kind, name)
        curve = self.strip.channelbag(slot, ensure=True).fcurves.new(path)
        for frame, value in ((1, 0), (5, 0.5)):
            curve.keyframe_points.insert(frame, value)
        if owner:
            owner.animation_data_create().action = self.action
            owner.animation_data.action_slot = slot
        return slot

    def stash(self, owner):
        slot = owner.animation_data.action_slot
        add_strip(owner, self.action, 1).action_slot = slot
        owner.animation_data.nla_tracks[0].mute, owner.animation_data.action = True, None

    def takes(self):
        actions = extract("Hero").get("actions", ())
        return {a["name"]: (a["kind"], [owner.get("slot") for owner in a["owners"]]) for a in actions}

    def test_each_owner_gets_its_own_slot(self):
        self.slot("Twin", "OBJECT", BONE, add_armature(self.rng, 1, "Twin"))
        self.slot("Hero", "OBJECT", BONE)
        self.slot("Face", "KEY", KEY)
        self.assertEqual(self.takes(), {"Walk": ("ACTION", ["OBHero", "KEFace"])})

    def test_unused_slots_that_fit_are_all_actions(self):
        for name in ("Left", "Right"):
            self.slot(name, "OBJECT", BONE)
        self.slot("Odd", "MATERIAL", BONE)
        self.assertEqual(self.takes(), {"Walk": ("ACTION", ["OBLeft"]), "Walk: Right": ("ACTION", ["OBRight"])})

    def test_a_slot_left_over_beside_a_used_one_needs_no_clip(self):
        self.slot("Hero", "OBJECT", BONE, self.hero)
        self.slot("Copy", "OBJECT", BONE)
        self.assertEqual(self.takes(), {"Walk": ("ACTION", ["OBHero"]), "Walk: Copy": ("BORROWED", ["OBCopy"])})

    def test_an_action_assigned_with_no_slot(self):
        self.slot("Old", "OBJECT", BONE, self.hero)
        self.hero.animation_data.action_slot = None
        self.assertEqual(extract()["actions"][0]["owners"], [{"object": "Hero", "no_slot": True, "slot": "OBOld"}])

    def test_an_action_for_something_else_is_left_alone(self):
        self.slot("Door", "OBJECT", "location", add_empty(self.rng, "Door"))
        self.assertEqual(self.takes(), {})

    def test_a_stashed_slot_on_a_material_plays_too(self):
        material = bpy.data.materials.new("Skin")
        drive(self.hero.pose.bones[0], "scale", 1, self.hero, "metallic", "1 + value")
        target = self.hero.animation_data.drivers[0].driver.variables[0].targets[0]
        target.id_type, target.id = "MATERIAL", material
        self.slot("Hero", "OBJECT", BONE, self.hero)
        self.slot("Glow", "MATERIAL", "metallic", material)
        self.stash(self.hero)
        self.stash(material)
        (walk,) = extract()["actions"]
        (driven,) = (curve for curve in walk["fcurves"] if curve.get("baked") == "DRIVER")
        self.assertEqual(driven["keyframe_points"][-1]["co"], [5, 1.5])


assert unittest.main(argv=["slotted.py"], exit=False).result.wasSuccessful()
