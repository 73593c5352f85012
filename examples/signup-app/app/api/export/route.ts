import { isAPIError } from "better-auth/api";
import { auth, currentUser } from "@/lib/auth";

/** A sensitive action of the app's own. */
export async function POST({ headers }: Request) {
  try {
    await auth.api.spendReverification({ headers, body: { action: "Download your data" } });
  } catch (error) {
    if (!isAPIError(error)) throw error;
    return Response.json(error.body, { status: error.statusCode });
  }
  return Response.json({ user: await currentUser() });
}
