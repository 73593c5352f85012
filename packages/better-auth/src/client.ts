import type { BetterAuthClientPlugin } from "better-auth/client";
import { POSTPROOF_ERROR_CODES } from "./error-codes.ts";
import type { postproof } from "./index.ts";

export type { Progress } from "./progress.ts";
export { POSTPROOF_ERROR_CODES };

/** Adds `authClient.postproof`. */
export const postproofClient = () =>
  ({
    id: "postproof",
    $InferServerPlugin: {} as ReturnType<typeof postproof>,
    pathMethods: {
      "/postproof/check": "POST",
      "/postproof/cancel-change": "POST",
      "/postproof/withdraw-sign-up": "POST",
    },
    atomListeners: [
      {
        matcher: (path: string) => path === "/postproof/check" || path === "/postproof/confirm-code",
        signal: "$sessionSignal",
      },
    ],
    $ERROR_CODES: POSTPROOF_ERROR_CODES,
  }) satisfies BetterAuthClientPlugin;
