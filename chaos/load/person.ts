import type { App, Intent, Mail } from "../checker/history.ts";
import { randomOf } from "../random.ts";
import { otherThan } from "../rig/apps.ts";
import type { Rig } from "../rig/rig.ts";
import type { Client } from "./client.ts";
import { type Inboxes, inboxOf } from "./inboxes.ts";

export type Account = ReturnType<typeof createAccount>;
export type Person = ReturnType<typeof createPerson>;
export type World = { rig: Rig; client: Client; inboxes: Inboxes };
type More = Partial<Intent>;

/** A person as the user of one app. */
function createAccount({ rig, client, inboxes }: World, person: number, app: App, domain: string) {
  const random = randomOf(rig.seed, `person ${person} of ${app.name}`);
  const addresses = ["a", "b"].map((letter) => `person${person}${letter}@${domain}`);
  const [email, otherEmail] = addresses as [string, string];
  const userId = `user-${person}`;
  const network = `2001:db8:${(person >> 16).toString(16)}:${(person & 0xffff).toString(16)}`;
  let keys = 0;
  for (const address of addresses) inboxes.open(inboxOf(app.sender, address));

  const newKey = () => `idempotency-key-${person}-${++keys}`;
  const call = (intent: Omit<Intent, "app">) => client.call({ person, intent: { app: app.name, ...intent } });
  const requestIntent = (more?: More): Intent => ({
    app: app.name,
    operation: "request",
    email,
    userId: more?.ip ? undefined : userId,
    idempotencyKey: newKey(),
    ...more,
  });
  const requestIdOf = async (intent: Omit<Intent, "app">) => (await call(intent)).body.request_id;
  const request = (more?: More) => requestIdOf(requestIntent(more));
  const read = (count = 1, address = email) => inboxes.read(inboxOf(app.sender, address), count);
  const peek = (address = email) => inboxes.peek(inboxOf(app.sender, address));

  return {
    number: person,
    app,
    random,
    email,
    otherEmail,
    newKey,
    call,
    requestIntent,
    /** A new address each time, inside one /64. */
    withoutKey: (): More => ({ ip: `${network}::${random.between(1, 9999)}` }),
    request,
    /** Makes a request, and waits for the next mail to its address. */
    async ask(more?: More) {
      const earlier = peek(more?.email).length;
      const requestId = await request(more);
      return { requestId, mail: requestId ? (await read(earlier + 1, more?.email))[earlier] : undefined };
    },
    resend: (requestId?: string, more?: More) =>
      requestIdOf({ operation: "resend", requestId, idempotencyKey: newKey(), ...more }),
    erase: () => call({ operation: "erase", userId }),
    readUser: () => call({ operation: "readUser", userId }),
    setAddress: async (address: string) =>
      void (await call({ operation: "setUser", userId, email: address })),
    read,
    peek,
    /** Uses the mail's link or, where the request ID is at hand, perhaps its code. */
    async use(mail: Mail | undefined, requestId?: string, more?: More) {
      const byCode = requestId && mail?.code && (!mail.token || random.chance(0.4));
      if (byCode) await call({ operation: "confirm", requestId, code: mail.code, ...more });
      else if (mail?.token) await call({ operation: "confirm", token: mail.token, ...more });
    },
    /** In a host app that holds only the address or the user. */
    async typeCode(mail: Mail | undefined, purpose?: string) {
      const whose = random.pick([{ email: mail?.to[0] }, { userId }]);
      if (mail?.code) await call({ operation: "confirm", code: mail.code, purpose, ...whose });
    },
    setFault: (fault: Parameters<Rig["routes"]["setFault"]>[1]) => rig.routes.setFault(email, fault),
    leave() {
      for (const address of addresses) inboxes.discard(inboxOf(app.sender, address));
    },
  };
}

/** Persons share no address, user ID or network, so each has a story of their own. */
export function createPerson(world: World, person: number, app: App, domain = "example.test") {
  const account = createAccount(world, person, app, domain);
  let namesake: Account | undefined;
  return {
    ...account,
    /** Their account in the other app, with the same user ID, addresses, network and idempotency keys. */
    namesake: () => (namesake ??= createAccount(world, person, otherThan(app), domain)),
    leave() {
      account.leave();
      namesake?.leave();
    },
  };
}
