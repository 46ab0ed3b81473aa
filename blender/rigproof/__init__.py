"""Turns a Blender rig into a rigproof document."""
