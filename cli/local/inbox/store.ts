import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import PostalMime, { type Address } from "postal-mime";
import { randomHex } from "../../../lib/base/ids.ts";

export type MailStore = Awaited<ReturnType<typeof openMailStore>>;
export type Summary = Awaited<ReturnType<typeof summarise>>;

export const mailboxesOf = (addresses: Address[]) =>
  addresses
    .flatMap((entry) => entry.group ?? entry)
    .map(({ name, address }) => ({ Name: name, Address: address }));

/** Under the names that Mailpit's API gives these fields. */
async function summarise(id: string, raw: Buffer, arrivedAt: Date) {
  const { messageId = "", from, to = [], cc, bcc, subject = "" } = await PostalMime.parse(raw);
  return {
    ID: id,
    MessageID: messageId.replace(/^<|>$/g, ""),
    From: mailboxesOf(from ? [from] : [])[0] ?? null,
    To: mailboxesOf(to),
    Cc: cc ? mailboxesOf(cc) : null,
    Bcc: bcc ? mailboxesOf(bcc) : null,
    Subject: subject,
    Created: arrivedAt.toISOString(),
  };
}

/** Keeps each mail as a file in `folder`, and what a list shows of it in memory. */
export async function openMailStore(folder: string) {
  const pathOf = (id: string) => join(folder, `${id}.eml`);
  const kept: Summary[] = [];
  for (const file of await readdir(folder)) {
    if (!file.endsWith(".eml")) continue;
    const id = basename(file, ".eml");
    kept.push(await summarise(id, await readFile(pathOf(id)), (await stat(pathOf(id))).mtime));
  }
  kept.sort((a, b) => a.Created.localeCompare(b.Created));
  const summaries = new Map(kept.map((summary) => [summary.ID, summary]));
  const newestFirst = () => [...summaries.values()].reverse();

  return {
    newestFirst,

    async add(raw: Buffer) {
      const summary = await summarise(randomHex(11), raw, new Date());
      await writeFile(pathOf(summary.ID), raw);
      summaries.set(summary.ID, summary);
      return summary.ID;
    },

    /** The mail with this ID, or with `latest` the newest. */
    async read(id: string) {
      const summary = id === "latest" ? newestFirst()[0] : summaries.get(id);
      return summary && { summary, raw: await readFile(pathOf(summary.ID)) };
    },
  };
}
