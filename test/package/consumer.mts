// Compiled against the installed package. Each expected error shows that a type is real, and not `any`.
import { createClient, PostproofError } from "postproof/client";
import { createKit } from "postproof/kit";
import { test, withPostproof } from "postproof/testing";

async function signUp(email: string): Promise<string> {
  const client = createClient({ url: "https://verify.example.test", apiKey: "key" });
  // @ts-expect-error
  await client.request({ email, userID: 7 });
  try {
    return (await client.request({ email, user_id: 7, method: "code" })).request_id;
  } catch (error) {
    // @ts-expect-error
    if (error instanceof PostproofError && error.code === "no_such_code") return "";
    throw error;
  }
}

test("typed fixtures", async ({ postproof }) => {
  await signUp(postproof.email);
  const mail = await postproof.waitForMail({ user_id: 7 });
  // @ts-expect-error
  mail.code satisfies number;
  // @ts-expect-error
  await postproof.setFault({ kind: "explode" });
});

// @ts-expect-error
createKit().waitForAnyMail((mail) => mail.codes[0] === 7);

withPostproof({ testDir: "tests" }, { redirectOrigin: "http://127.0.0.1:4000" });
