import { expect, test } from "vitest";
import { DIMENSIONS, PointTree } from "../../src/verdict/pairing/meshes/point-tree.js";
import { seeded } from "../support/gltf-scenes.js";

test.each([1, 8, 9, 17, 1000])("among %i points, many of them equal, it finds what a full scan does", (count) => {
  const random = seeded(count);
  const point = () => Array.from({ length: DIMENSIONS }, (_, axis) => (axis < 3 ? Math.floor(5 * random()) : 0));
  const points = Array.from({ length: count }, point);
  const tree = new PointTree(Float64Array.from(points.flat()));
  for (let trial = 0; trial < 200; trial++) {
    const query = point().map((value) => value + 0.6 * random());
    const distanceOf = (id: number) => Math.hypot(...query.map((value, axis) => value - points[id][axis]));
    const nearest = Math.min(...points.map((_, id) => distanceOf(id)));
    const found = tree.search(Float64Array.from(query), 1, 0);
    expect(found > 0 ? distanceOf(tree.ids[tree.found[0]]) : undefined).toBe(nearest < 1 ? nearest : undefined);
  }
});
