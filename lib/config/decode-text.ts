import { legacyHookDecode } from "@exodus/bytes/encoding.js";

/** A text file as editors save it: UTF-8, or whatever its byte-order mark says. Other bytes become U+FFFD. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");
