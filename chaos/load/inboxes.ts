import type { Mail } from "../checker/history.ts";
import type { Rig } from "../rig/rig.ts";

export type Inboxes = ReturnType<typeof createInboxes>;

/** A person who uses both apps tells their mails apart by the sender. */
export const inboxOf = (sender: string, address = "") => `${sender} ${address}`;

export function createInboxes({ routes }: Rig) {
  const mailsByInbox = new Map<string, Mail[]>();
  const readers = new Map<string, () => void>();
  let closed = false;

  routes.arrivals.on("mail", (mail) => {
    // A notice asks nothing of its reader.
    if (!mail.token && !mail.code) return;
    const inbox = inboxOf(mail.from, mail.to[0]);
    const mails = mailsByInbox.get(inbox);
    if (mails && !mails.some(({ attemptId }) => attemptId === mail.attemptId)) mails.push(mail);
    readers.get(inbox)?.();
  });

  return {
    open: (inbox: string) => void mailsByInbox.set(inbox, []),
    discard: (inbox: string) => void mailsByInbox.delete(inbox),
    peek: (inbox: string) => mailsByInbox.get(inbox) ?? [],
    /** The inbox's mails, once there are `count` or no more can come. An inbox has one reader. */
    async read(inbox: string, count = 1) {
      const mails = mailsByInbox.get(inbox) ?? [];
      while (mails.length < count && !closed) await new Promise<void>((wake) => readers.set(inbox, wake));
      readers.delete(inbox);
      return mails;
    },
    waiting: () => readers.size,
    close() {
      closed = true;
      for (const wake of readers.values()) wake();
    },
  };
}
