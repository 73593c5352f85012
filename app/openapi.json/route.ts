import { openApiDocument } from "../../lib/contract/openapi.ts";
import { ANY_ORIGIN } from "../../lib/http/cors.ts";
import { sharedRuntime } from "../../lib/http/shared-runtime.ts";

export const dynamic = "force-dynamic";

let document: string | undefined;

/** Public, so that a viewer or a generator on any origin can read it. */
export function GET() {
  document ??= JSON.stringify(openApiDocument(sharedRuntime().settings.defaultApp.PUBLIC_URL));
  return new Response(document, {
    headers: { "content-type": "application/json", ...ANY_ORIGIN },
  });
}
