import { MAX_BODY_BYTES } from "../contract/call-contract.ts";

/** The body, or nothing where it is over `limit`: then it is not read whole. Route handlers have no limit of their own. */
export async function readBody(request: Request, limit = MAX_BODY_BYTES): Promise<Uint8Array | undefined> {
  const declared = request.headers.get("content-length");
  // A body that breaks off reads as empty: its sender is gone, which is no fault of ours.
  if (declared !== null)
    return Number(declared) > limit ? undefined : request.bytes().catch(() => new Uint8Array());

  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    // Cancelling the stream would close the socket before the refusal is written.
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      size += chunk.length;
      if (size > limit) return undefined;
      chunks.push(chunk);
    }
  } catch {
    return new Uint8Array();
  }
  return Buffer.concat(chunks);
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Nothing where the bytes are not JSON. A byte-order mark is passed over. */
export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch {
    return undefined;
  }
}
