import { postproofClient } from "@postproof/better-auth/client";
import { createAuthClient } from "better-auth/react";

export const authClient = createAuthClient({ plugins: [postproofClient()] });
