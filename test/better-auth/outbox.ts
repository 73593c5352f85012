import { beforeEach, describe, expect, test } from "vitest";
import { uniqueEmail } from "../support/system.ts";
import {
  askChange,
  attemptsOf,
  client,
  network,
  newBrowser,
  open,
  passOn,
  proveUnheard,
  signedUp,
  system,
  verified,
  webhookFor,
  whileStopped,
} from "./apps.ts";

describe("a call to Postproof", () => {
  beforeEach(open.serve);

  test("a deleted user is erased, unless the app keeps them", async () => {
    const [jo, kept] = [await verified(), await verified({ name: "Kept" })];
    await askChange(jo);
    for (const person of [jo, kept]) await person.client.deleteUser({});
    await open.sql(`update "postproofCall" set "dueAt" = now() - interval '1 second' where kind = 'erase'`);
    await open.auth.api.retryPostproofCalls();
    await expect(client.user(jo.id)).rejects.toMatchObject({ code: "not_found" });
    expect((await client.user(kept.id)).email).toBe(kept.email);
    expect([...(await open.calls(jo.id)), ...(await open.calls(kept.id))]).toEqual([]);
    expect((await passOn(await webhookFor(kept.email))).status).toBe(200);
  });

  test("while Postproof is stopped, mail and erasures wait, and the rest is refused clearly", async () => {
    const [leaver, mover, unheard] = [await verified(), await verified(), await signedUp()];
    const webhook = await proveUnheard(unheard.mail);
    const [jo, email, newEmail] = [newBrowser(), uniqueEmail(), uniqueEmail()];
    const id = await whileStopped(async () => {
      const { user } = (await jo.signUp(email)).data;
      await jo.client.sendVerificationEmail({ email });
      expect((await jo.client.postproof.check()).data.mail).toBe("delayed");
      expect((await mover.client.changeEmail({ newEmail })).error).toBeNull();
      expect((await leaver.client.deleteUser({})).error).toBeNull();
      const unavailable = { status: 503, code: "VERIFICATION_UNAVAILABLE" };
      expect((await mover.client.postproof.reverify({ action: "Pay" })).error).toMatchObject(unavailable);
      expect((await jo.client.postproof.confirmCode({ code: "123456" })).error).toMatchObject(unavailable);
      expect((await passOn(webhook)).status).toBe(503);
      return user.id;
    });
    expect(open.logs.join()).toContain(`the mail of user ${id} waits`);
    await jo.useLink(await system.mailTo(email));
    await mover.useLink(await system.mailTo(newEmail));
    expect(await attemptsOf(id)).toHaveLength(1);
    expect(await open.account(id)).toEqual({ email, emailVerified: true });
    expect(await open.account(mover.id)).toEqual({ email: newEmail, emailVerified: true });
    await expect.poll(() => attemptsOf(leaver.id)).toEqual([]);
  });

  test("a request whose answer is lost sends one mail, and its proof counts", async () => {
    const jo = await verified();
    network.losesAnswers = true;
    const { newEmail, mail } = await askChange(jo);
    const webhook = await proveUnheard(mail);
    network.losesAnswers = false;
    await expect.poll(async () => (await open.calls(jo.id))[0].state).toBe("made");
    await passOn(webhook);
    expect(await open.account(jo.id)).toEqual({ email: newEmail, emailVerified: true });
    expect(system.mailsTo(newEmail)).toHaveLength(1);
  });

  test("a new process makes the calls that a dead one left", async () => {
    const jo = await signedUp();
    await open.sql(`delete from "user" where id = $1`, [jo.id]);
    await open.sql(
      `update "postproofCall" set kind = 'erase', state = 'waiting', "dueAt" = now() - interval '1 second' where "userId" = $1`,
      [jo.id],
    );
    await open.anotherProcess().api.getSession({ headers: new Headers() });
    await expect.poll(() => attemptsOf(jo.id)).toEqual([]);
  });
});
