// Looking inside schemas, for the code that is driven by them.
import { z } from "zod";
import { foldSpelling } from "./options.js";

/** The schema within any optional, nullable or default wrappers. */
export function unwrap(schema: z.core.$ZodType): z.ZodType {
  let inner = schema;
  while (inner instanceof z.ZodOptional || inner instanceof z.ZodNullable || inner instanceof z.ZodDefault) {
    inner = inner.unwrap();
  }
  return inner as z.ZodType;
}

export function isNullable(schema: z.core.$ZodType): boolean {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return isNullable(schema.unwrap());
  return schema instanceof z.ZodNullable;
}

/** A union of objects that their `type` tells apart. The last option takes every other type. */
export function isVariantUnion(schema: z.ZodType): schema is z.ZodUnion<z.ZodObject[]> {
  return schema instanceof z.ZodUnion && schema.options.every((option) => option instanceof z.ZodObject);
}

export function variantFor({ options }: z.ZodUnion<z.ZodObject[]>, type: unknown): z.ZodObject {
  const wanted = typeof type === "string" ? foldSpelling(type) : undefined;
  const matches = ({ shape }: z.ZodObject): boolean =>
    shape.type instanceof z.ZodLiteral && foldSpelling(String(shape.type.value)) === wanted;
  return options.find(matches) ?? options[options.length - 1];
}

/** Whether an object keeps keys that it does not list. */
export const isLoose = (schema: z.ZodObject): boolean => schema.def.catchall !== undefined;
