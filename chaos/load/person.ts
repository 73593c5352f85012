import type { Intent, Mail } from "../checker/history.ts";
import { randomOf } from "../random.ts";
import type { Rig } from "../rig/rig.ts";
import type { Client } from "./client.ts";
import type { Inboxes } from "./inboxes.ts";

export type Person = ReturnType<typeof createPerson>;
export type World = { rig: Rig; client: Client; inboxes: Inboxes };
type More = Partial<Intent>;

/** One user of the host app. Persons share no address, user ID or network, so each has a story of their own. */
export function createPerson({ rig, client, inboxes }: World, person: number, domain = "example.test") {
  const random = randomOf(rig.seed, `person ${person}`);
  const addresses = ["a", "b"].map((letter) => `person${person}${letter}@${domain}`);
  const [email, otherEmail] = addresses as [string, string];
  const userId = `user-${person}`;
  const network = `2001:db8:${(person >> 16).toString(16)}:${(person & 0xffff).toString(16)}`;
  let keys = 0;
  for (const address of addresses) inboxes.open(address);

  const newKey = () => `idempotency-key-${person}-${++keys}`;
  const call = (intent: Intent) => client.call({ person, intent });
  const requestIntent = (more?: More): Intent => ({
    operation: "request",
    email,
    userId: more?.ip ? undefined : userId,
    idempotencyKey: newKey(),
    ...more,
  });
  const requestIdOf = async (intent: Intent) => (await call(intent)).body.request_id;

  return {
    number: person,
    random,
    email,
    otherEmail,
    newKey,
    call,
    requestIntent,
    /** A new address each time, inside one /64. */
    withoutKey: (): More => ({ ip: `${network}::${random.between(1, 9999)}` }),
    request: (more?: More) => requestIdOf(requestIntent(more)),
    resend: (requestId?: string, more?: More) =>
      requestIdOf({ operation: "resend", requestId, idempotencyKey: newKey(), ...more }),
    erase: () => call({ operation: "erase", userId }),
    read: (count = 1, address = email) => inboxes.read(address, count),
    peek: (address = email) => inboxes.peek(address),
    /** Uses the mail's link or, where the request ID is at hand, perhaps its code. */
    async use(mail: Mail | undefined, requestId?: string, more?: More) {
      const byCode = requestId && mail?.code && (!mail.token || random.chance(0.4));
      if (byCode) await call({ operation: "confirm", requestId, code: mail.code, ...more });
      else if (mail?.token) await call({ operation: "confirm", token: mail.token, ...more });
    },
    setFault: (fault: Parameters<Rig["routes"]["setFault"]>[1]) => rig.routes.setFault(email, fault),
    leave() {
      for (const address of addresses) inboxes.discard(address);
    },
  };
}
