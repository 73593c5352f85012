import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median, printTable, range } from "../figures.ts";
import { hasStatus, load } from "../load.ts";
import { emptyRouteRate, type Postproof, startPostproof } from "../postproof.ts";
import type { Rig } from "../rig.ts";
import { medianRounds } from "../round.ts";

const PEOPLE = 2000;

// The least that a mail can be.
const BARE_TEMPLATES = {
  "subject.hbs": "Verify",
  "text.hbs": "{{link}}\n{{code}}\n",
  "html.hbs": "{{link}} {{code}}",
};

/** Each person opens their own link, then presses its button. */
async function linkRound(postproof: Postproof) {
  const visits = (await postproof.mailedPeople(PEOPLE)).map((person) => ({
    path: `/v/${postproof.tokenOf(person)}`,
    headers: { "x-forwarded-for": person.ip, "accept-language": "en-GB,en;q=0.9" },
  }));
  const opened = await load(
    postproof.url,
    visits,
    (status, body) => status === 200 && body.includes("<form"),
  );
  const posts = visits.map(({ path, headers }) => ({
    method: "POST" as const,
    path,
    headers: { ...headers, "content-type": "application/x-www-form-urlencoded" },
    body: "intent=confirm",
  }));
  const confirmed = await load(postproof.url, posts, hasStatus(303));
  return { opened: opened.perSecond, confirmed: confirmed.perSecond, page: opened.bodies[0] ?? "" };
}

function bareTemplates(rig: Rig): string {
  const folder = mkdtempSync(join(tmpdir(), "postproof-templates-"));
  rig.hold({ stop: () => rmSync(folder, { recursive: true }) });
  for (const [file, source] of Object.entries(BARE_TEMPLATES)) writeFileSync(join(folder, file), source);
  return folder;
}

/** The link page beside an empty route handler, and the designed mail beside a bare one. */
export async function run(rig: Rig) {
  const designed = await startPostproof(rig);
  const bare = await startPostproof(rig, { settings: { POSTPROOF_MAIL_TEMPLATES: bareTemplates(rig) } });
  const [withDesign = 0, without = 0] = (await medianRounds([designed, bare], PEOPLE, 5)).map(
    ({ cycles }) => cycles,
  );

  const { page } = await linkRound(designed);
  const rounds = [];
  for (const _ of range(3)) rounds.push(await linkRound(designed));
  const opened = median(rounds.map((round) => round.opened));
  const confirmed = median(rounds.map((round) => round.confirmed));
  const empty = await emptyRouteRate(designed);

  printTable(
    ["Measure", "Figure"],
    [
      ["Link pages per second", opened],
      ["Confirmations by the link page's form, per second", confirmed],
      ["An empty route handler behind Next's router, per second", empty],
      ["Link pages, as a multiple of the empty handler", opened / empty],
      ["Form confirmations, as a multiple of the empty handler", confirmed / empty],
      ["The link page's HTML with its CSS, KB", Buffer.byteLength(page) / 1000],
      ["Scripts on the link page", page.split("<script").length - 1],
      ["Full cycles per second with the designed mail", withDesign],
      ["Full cycles per second with a bare link and code", without],
      ["Cost of the designed mail, % of a full cycle", 100 * (1 - withDesign / without)],
    ],
  );
}
