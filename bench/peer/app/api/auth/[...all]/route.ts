import { toNextJsHandler } from "better-auth/next-js";
import { createAuth } from "../../../../auth.ts";

export const { GET, POST } = toNextJsHandler(createAuth(process.env));
