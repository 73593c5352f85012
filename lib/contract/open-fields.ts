import { z } from "zod";

const OPEN = new WeakSet<z.ZodType>();

/** Marks fields that a caller without an API key may send, or is shown. Every other field is closed to them. */
export function open<Shape extends Record<string, z.ZodType>>(shape: Shape): Shape {
  // Copies are marked, since the same schema can be a closed field elsewhere.
  const copies = Object.entries(shape).map(([name, field]) => [name, field.clone()] as const);
  for (const [, copy] of copies) OPEN.add(copy);
  return Object.fromEntries(copies) as Shape;
}

/** The names of an object's open fields. Anything else has none. */
export function openFieldsOf(schema: z.ZodType): Set<string> {
  if (schema instanceof z.ZodPipe) return openFieldsOf(schema.in as z.ZodType);
  const shape = schema instanceof z.ZodObject ? schema.shape : {};
  return new Set(Object.keys(shape).filter((name) => OPEN.has(shape[name])));
}
