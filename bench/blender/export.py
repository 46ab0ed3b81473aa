"""Exports the open file with Blender's glTF exporter, and prints the least time that took, in milliseconds.

blender -b --factory-startup FILE.blend --python bench/blender/export.py -- OUT.glb RUNS
"""

import sys
import time

import bpy


def main() -> None:
    path, runs = sys.argv[sys.argv.index("--") + 1 :]
    times = []
    for _ in range(int(runs)):
        start = time.perf_counter()
        # As near to what rigproof writes as the exporter goes: every influence, and no images or normals.
        bpy.ops.export_scene.gltf(
            filepath=path, export_all_influences=True, export_materials="PLACEHOLDER", export_normals=False
        )
        times.append(1000 * (time.perf_counter() - start))
    print(f"milliseconds: {min(times)}")


main()
