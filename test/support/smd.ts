// A two-bone arm as SMD files. "Upper" is turned a quarter about Z, so "Lower Arm" starts at (0, 2, 0).
const QUARTER = (Math.PI / 2).toFixed(7);

const NODES = `version 1
nodes
0 "Upper" -1
5 "Lower Arm" 0
end
`;

export const REFERENCE_SMD = `${NODES}skeleton
time 0
0 0 0 0 0 0 ${QUARTER}
5 2 0 0 0 0 0
end
triangles
skin.tga
0 1 0 0 0 0 1 0 0
0 1 2 0 0 0 1 1 0 2 0 0.5 5 0.5
0 0 3 0 0 0 1 1 1 1 5 1
dark cloth
0 1 0 0 0 0 1 0.5 0.5
0 0 3 0 0 0 1 1 1 1 5 1
5 -1 2 0 0 0 1 0 1 0
end
`;

/** "Lower Arm" turns a quarter about Z at frame 2. Frame 1 leaves it out. */
export const BEND_SMD = `${NODES}skeleton
time 0
0 0 0 0 0 0 ${QUARTER}
5 2 0 0 0 0 0
time 1
0 0 0 1 0 0 ${QUARTER}
time 2
5 2 0 0 0 0 ${QUARTER}
end
`;

export const smdFiles = (reference: string | Uint8Array = REFERENCE_SMD, bend: string | Uint8Array = BEND_SMD) => [
  { name: "anims/bend.smd", content: bend },
  { name: "arm.SMD", content: reference },
];
