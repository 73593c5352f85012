import type { Mail } from "../checker/history.ts";
import type { Rig } from "../rig/rig.ts";

export type Inboxes = ReturnType<typeof createInboxes>;

export function createInboxes({ routes }: Rig) {
  const mailsByAddress = new Map<string, Mail[]>();
  const readers = new Map<string, () => void>();
  let closed = false;

  routes.arrivals.on("mail", (mail) => {
    const [address = ""] = mail.to;
    const mails = mailsByAddress.get(address);
    if (mails && !mails.some(({ attemptId }) => attemptId === mail.attemptId)) mails.push(mail);
    readers.get(address)?.();
  });

  return {
    open: (address: string) => void mailsByAddress.set(address, []),
    discard: (address: string) => void mailsByAddress.delete(address),
    peek: (address: string) => mailsByAddress.get(address) ?? [],
    /** The address's mails, once there are `count` or no more can come. An inbox has one reader. */
    async read(address: string, count = 1) {
      const mails = mailsByAddress.get(address) ?? [];
      while (mails.length < count && !closed) await new Promise<void>((wake) => readers.set(address, wake));
      readers.delete(address);
      return mails;
    },
    waiting: () => readers.size,
    close() {
      closed = true;
      for (const wake of readers.values()) wake();
    },
  };
}
