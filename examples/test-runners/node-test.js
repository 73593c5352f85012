import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createKit, startPostproof } from "postproof/kit";

const stack = await startPostproof();
after(() => stack.stop());

test("a code proves the address", async () => {
  const postproof = createKit({ env: stack.env });
  const { request_id } = await postproof.request({ method: "code" });
  const { code } = await postproof.waitForMail();
  assert.equal((await postproof.client.confirm({ request_id, code })).status, "verified");
});
