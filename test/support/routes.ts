import { globSync } from "node:fs";
import { resolve } from "node:path";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

/** Each method that a route under `folder` exports, however it is written, with the route's file. */
export async function routesUnder(folder) {
  const routes = [];
  for (const file of globSync(`${folder}/**/route.ts`)) {
    const handlers = await import(resolve(file));
    routes.push(...METHODS.filter((method) => method in handlers).map((method) => ({ method, file })));
  }
  return routes;
}
