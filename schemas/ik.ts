// Inverse kinematics settings, by their names in bpy. What is left out has Blender's default.
import { z } from "zod";

const flag = z.boolean().optional();
const angle = z.number().optional();
const fraction = z.number().min(0).max(1).optional();

export const ikBoneShape = {
  ik_stretch: fraction,
  lock_ik_x: flag,
  lock_ik_y: flag,
  lock_ik_z: flag,
  use_ik_limit_x: flag,
  use_ik_limit_y: flag,
  use_ik_limit_z: flag,
  ik_min_x: angle,
  ik_min_y: angle,
  ik_min_z: angle,
  ik_max_x: angle,
  ik_max_y: angle,
  ik_max_z: angle,
  ik_stiffness_x: fraction,
  ik_stiffness_y: fraction,
  ik_stiffness_z: fraction,
};
