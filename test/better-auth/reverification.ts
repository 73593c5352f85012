import { beforeEach, describe, expect, test } from "vitest";
import { codeOf, newBrowser, open, signedUp, system, verified } from "./apps.ts";

describe("a re-verification", () => {
  beforeEach(open.serve);

  const spend = ({ headers }, action) =>
    open.auth.api.spendReverification({ headers, body: { action } }).then(
      () => "allowed",
      (error) => error.body.code,
    );

  test("counts for its session and action, once", async () => {
    const [jo, laptop] = [await verified(), newBrowser()];
    await laptop.signIn(jo.email);
    await jo.client.postproof.reverify({ action: "Pay 5", callbackURL: "/pay" });
    expect(await spend(jo, "Pay 5")).toBe("REVERIFICATION_REQUIRED");
    expect(await laptop.useLink(await system.mailTo(jo.email, 2))).toBe("/pay");
    expect(await spend(laptop, "Pay 5")).toBe("REVERIFICATION_REQUIRED");
    expect(await spend(jo, "Pay 500")).toBe("REVERIFICATION_REQUIRED");
    const results = await Promise.all([1, 2, 3].map(() => spend(jo, "Pay 5")));
    expect(results.filter((result) => result === "allowed")).toHaveLength(1);
  });

  test("takes its first code after a second mail, and lasts ten minutes", async () => {
    const [jo, action] = [await verified(), "Pay"];
    await jo.client.postproof.reverify({ action });
    const { code } = await system.mailTo(jo.email, 2);
    await jo.client.postproof.reverify({ action });
    await system.mailTo(jo.email, 3);
    expect((await jo.client.postproof.confirmCode({ action, code })).data.verified).toBe(true);
    await system.sql(
      "update postproof.verifications set closed_at = closed_at - interval '10 minutes' where purpose = 'reverify'",
    );
    expect(await spend(jo, action)).toBe("REVERIFICATION_REQUIRED");
  });

  test("needs a session, a verified address and an action of one line", async () => {
    const ask = async (who, action = "Pay") => codeOf(await who.client.postproof.reverify({ action }));
    expect(await ask(newBrowser())).toBe("NOTHING_TO_VERIFY");
    expect(await ask(await signedUp())).toBe("VERIFIED_EMAIL_REQUIRED");
    expect(await ask(await verified(), "Pay\nnow")).toBe("VALIDATION_ERROR");
  });
});
