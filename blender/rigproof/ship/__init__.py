"""Prepares a copy of the scene, and hands it to the glTF and FBX exporters of Blender."""
