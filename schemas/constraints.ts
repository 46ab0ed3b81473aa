import { z } from "zod";

export const constraintSchema = z.looseObject({
  type: z.string(),
  name: z.string().optional(),
  mute: z.boolean().default(false),
  influence: z.number().min(0).max(1).default(1),
});
export type Constraint = z.output<typeof constraintSchema>;
