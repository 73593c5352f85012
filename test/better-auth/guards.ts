import { beforeEach, describe, expect, test } from "vitest";
import { uniqueEmail } from "../support/system.ts";
import { attemptsOf, client, codeOf, DELETE, newBrowser, strict, system, verified } from "./apps.ts";

describe("a guard", () => {
  beforeEach(strict.serve);

  test("a change is guarded by default, and can be sent again, but not to another address", async () => {
    const [jo, newEmail] = [await verified(), uniqueEmail()];
    const change = async (to) => codeOf(await jo.client.changeEmail({ newEmail: to }));
    expect(await change(newEmail)).toBe("REVERIFICATION_REQUIRED");
    await jo.client.postproof.reverify({ action: "Change your email address" });
    await jo.useLink(await system.mailTo(jo.email, 2));
    expect([await change(newEmail), await change(newEmail)]).toEqual([undefined, undefined]);
    expect(await change(uniqueEmail())).toBe("REVERIFICATION_REQUIRED");
    await jo.useLink(await system.mailTo(newEmail, 2));
    expect((await strict.account(jo.id)).email).toBe(newEmail);
  });

  test("a guarded change leaves the same budget, whether its address is free or taken", async () => {
    const taken = (await verified()).email;
    async function mailsLeftAfterChangeTo(newEmail) {
      const jo = await verified();
      await jo.client.postproof.reverify({ action: "Change your email address" });
      await jo.useLink(await system.mailTo(jo.email, 2));
      expect(codeOf(await jo.client.changeEmail({ newEmail }))).toBeUndefined();
      if (newEmail !== taken) await system.mailTo(newEmail);
      const answers = [];
      for (const action of "abcd") answers.push(codeOf(await jo.client.postproof.reverify({ action })));
      return answers.indexOf("TOO_MANY_EMAILS");
    }
    // Of the IP address's five, the sign-up and the re-verification have used two.
    expect(await Promise.all([taken, uniqueEmail()].map(mailsLeftAfterChangeTo))).toEqual([3, 3]);
  });

  test("a guard judges the session that acts, where a bearer token comes before the cookie", async () => {
    const [jo, thief] = [await verified(), await verified()];
    const authorization = `Bearer ${(await jo.client.getSession()).data.session.token}`;
    async function prove(browser, { email }) {
      await browser.client.postproof.reverify({ action: DELETE });
      await client.confirm({ token: (await system.mailTo(email, 2)).token });
    }
    await prove(thief, thief);
    const both = newBrowser({ authorization, cookie: thief.headers.get("cookie") });
    expect(codeOf(await both.client.deleteUser({}))).toBe("REVERIFICATION_REQUIRED");

    const app = newBrowser({ authorization });
    await prove(app, jo);
    expect((await app.client.deleteUser({})).error).toBeNull();
    expect(await strict.account(jo.id)).toBeUndefined();
  });

  test("a guarded path names its action, and goes ahead after the proof", async () => {
    const jo = await verified();
    expect((await jo.client.deleteUser({})).error).toMatchObject({
      code: "REVERIFICATION_REQUIRED",
      action: DELETE,
    });
    await jo.client.postproof.reverify({ action: DELETE });
    await jo.useLink(await system.mailTo(jo.email, 2));
    expect((await jo.client.deleteUser({})).error).toBeNull();
    expect([await strict.account(jo.id), await attemptsOf(jo.id)]).toEqual([undefined, []]);
  });

  test("the default stands back where changes are off, or Better Auth asks the present address itself", async () => {
    const [jo, asked] = [await verified(), []];
    const change = (changeEmail) =>
      strict
        .anotherProcess({ user: { changeEmail } })
        .api.changeEmail({ headers: jo.headers, body: { newEmail: uniqueEmail() } });
    await expect(change({ enabled: false })).rejects.toMatchObject({
      body: { code: "CHANGE_EMAIL_DISABLED" },
    });
    await change({ enabled: true, sendChangeEmailConfirmation: async ({ user }) => asked.push(user.email) });
    expect(asked).toEqual([jo.email]);
  });
});
