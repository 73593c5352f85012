import { medianMs, printTable } from "../figures.ts";
import { callOnce, type HttpCall, hasStatus, load } from "../load.ts";
import { newPeople } from "../people.ts";
import { startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";

const SIZE = 3000;
const ALONE = 100;
// As much as a request may carry.
const metadata = { notes: "x".repeat(4000) };

/** Every other call of the API: alone, and under load. */
export async function run(rig: Rig) {
  const postproof = await startPostproof(rig);
  const { url, sink, post, codeOf } = postproof;
  const get = (path: string): HttpCall => ({
    path: `/api/v1${path}`,
    headers: { authorization: `Bearer ${postproof.apiKey}` },
  });
  const rows: (string | number)[][] = [];
  async function measure(name: string, calls: HttpCall[], status = 200) {
    const mails = sink.count() + (status === 202 ? calls.length : 0);
    const { perSecond } = await load(url, calls.slice(ALONE), hasStatus(status));
    await sink.untilCount(mails - ALONE);
    const alone = await medianMs(ALONE, (index) => callOnce(url, calls[index] as HttpCall));
    await sink.untilCount(mails);
    rows.push([name, alone, perSecond]);
  }

  const people = await postproof.mailedPeople(SIZE);
  const each = (call: (person: (typeof people)[number]) => HttpCall) => people.map(call);
  const requests = (more: object) =>
    newPeople(SIZE).map(({ email }) => post("/verifications", { email, ...more }));
  await measure("Request", requests({}), 202);
  await measure("Request with 4 KB of metadata", requests({ metadata }), 202);
  await measure(
    "Request without a key",
    newPeople(SIZE).map((person) => post("/verifications", { email: person.email }, person)),
    202,
  );
  await measure(
    "Status",
    each(({ requestId }) => get(`/verifications/${requestId}`)),
  );
  await measure(
    "Resend",
    each((person) => post(`/verifications/${person.requestId}/resend`, {}, person)),
    202,
  );
  await measure(
    "Confirm by code",
    each((person) =>
      post("/verifications/confirm", { request_id: person.requestId, code: codeOf(person) }, person),
    ),
  );
  await measure(
    "Attempts by request ID",
    each(({ requestId }) => get(`/attempts?request_id=${requestId}`)),
  );
  await measure(
    "Attempts by address",
    each(({ email }) => post("/attempts/search", { email })),
  );
  await measure(
    "User",
    each(({ id }) => get(`/users/${id}`)),
  );
  const others = await postproof.mailedPeople(2 * SIZE);
  await measure(
    "Confirm by link, with a key",
    others.slice(SIZE).map((person) => post("/verifications/confirm", { token: postproof.tokenOf(person) })),
  );
  await measure(
    "Cancel",
    others.slice(0, SIZE).map(({ requestId }) => post(`/verifications/${requestId}/cancel`, {})),
  );
  printTable(["Call", "Alone, median ms", "Per second, 64 callers"], rows);
}
