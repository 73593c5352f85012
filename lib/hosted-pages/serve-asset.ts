import type { Answer } from "../http/answer.ts";
import { showNotFound } from "./not-found.ts";
import type { Visit } from "./visit.ts";

export async function serveAsset(visit: Visit): Promise<Answer> {
  const asset = visit.site.assets.get(visit.path);
  if (!asset) return showNotFound(visit);
  const headers = {
    "content-type": asset.type,
    "cache-control": asset.cacheControl,
    // An SVG logo that is opened by itself is a document of this origin, and could hold a script.
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
  };
  return { status: 200, headers, body: new Uint8Array(asset.content) };
}
