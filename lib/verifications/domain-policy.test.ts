import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.ts";
import { systemForTest } from "../../test/support/system.ts";
import { addWeb } from "../../test/support/web.ts";
import { parseDomainList } from "./domain-list.ts";
import { createDomainPolicy } from "./domain-policy.ts";

const saved = (content) => join(scratchFolder({ list: content }), "list");
const policyOf = ({ allow = undefined, deny = undefined }) =>
  createDomainPolicy({
    POSTPROOF_ALLOWED_DOMAINS_FILE: allow?.map(saved),
    POSTPROOF_DENIED_DOMAINS_FILE: deny?.map(saved),
  });

test.each([
  ["plain", "spam.example\nbücher.example\n"],
  ["Notepad's Unicode", Buffer.from("\ufeffSpam.Example\r\nBÜCHER.example", "utf16le")],
  ["with notes", "\ufeff# Throw-away, since 2.1\n\n  *.spam.example. # why\r@xn--bcher-kva.example // too"],
  [
    "a spreadsheet",
    'Blocked domains, as of 4.1.2027;\r\nDomain;\r\n"spam.example";\r\n;\r\nbücher.example\u00a0;\r\n',
  ],
  ["JSON", '[\n  "spam.example",\n  "bücher.example"\n]'],
])("a list is read as %s", (_, content) => {
  const allows = policyOf({ deny: [content] });
  const domains = [
    "spam.example",
    "a.b.spam.example",
    "xn--bcher-kva.example",
    "notspam.example",
    "spam.example.test",
  ];
  expect(domains.map(allows)).toEqual([false, false, false, true, true]);
});

test("the nearest entry decides, and an allow list keeps out the rest", () => {
  const allows = policyOf({
    allow: ["*.test\nboth.example", "staff.students.uni.test"],
    deny: ["students.uni.test\nboth.example"],
  });
  expect(["uni.test", "staff.students.uni.test"].filter(allows)).toHaveLength(2);
  expect(["a.students.uni.test", "both.example", "other.example"].filter(allows)).toEqual([]);
});

test.each(["jo@spam.example", "https://spam.example/", "spam", "b.example,noted", "192.0.2.1"])(
  "the line %s stops the start, and is named",
  (line) => {
    expect(() => policyOf({ deny: [`a.example\n${line}`] })).toThrow(
      /^POSTPROOF_DENIED_DOMAINS_FILE: .+, line 2: "/,
    );
  },
);

test("a wrong first entry is no heading, and an allow list must name something", () => {
  expect(() => policyOf({ deny: ["jo@spam.example"] })).toThrow("line 1");
  expect(() => policyOf({ deny: [Buffer.from("b\xfc.example", "latin1")] })).toThrow("line 1");
  expect(() => policyOf({ allow: ["# nothing yet"] })).toThrow("names no domain");
});

test("no way of separating entries loses one", () => {
  const gap = fc.constantFrom("\n", "\r\n", "\r", ", ", ";", "\t", " # note\n", '","');
  const name = fc.stringMatching(/^[a-z0-9]{1,8}(\.[a-z]{2,5}){1,2}$/);
  const property = fc.property(fc.array(fc.tuple(name, gap)), (entries) => {
    expect(parseDomainList(entries.flat().join(""), "list")).toEqual(entries.map(([domain]) => domain));
  });
  fc.assert(property, { seed: 5 });
});

test("the API, a batch and the form refuse a denied domain, and support finds why", async () => {
  const system = await systemForTest(
    { POSTPROOF_DENIED_DOMAINS_FILE: saved("spam.example"), POSTPROOF_PUBLIC_REQUESTS: "true" },
    { worker: false },
  );
  const { api, url } = await addWeb(system);
  const email = "jo@Mail.Spam.example";
  const problem = { status: 422, code: "domain_not_allowed", errors: [{ field: "email" }] };
  expect((await api("POST", "/verifications", { email }, { key: null })).body).toMatchObject(problem);
  const items = [{ email }, { email: "jo@example.test" }];
  expect((await api("POST", "/verifications/batch", { items })).body.results).toMatchObject([
    problem,
    { status: "accepted" },
  ]);
  const page = await fetch(url, { method: "POST", body: new URLSearchParams({ email }) });
  expect([page.status, await page.text()]).toEqual([
    422,
    expect.stringContaining("at this domain are not accepted"),
  ]);

  const { attempts, refusals } = (await api("POST", "/attempts/search", { email })).body;
  expect([attempts, refusals.map(({ reason }) => reason)]).toEqual([[], Array(3).fill("domain_not_allowed")]);
});
