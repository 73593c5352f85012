import { expect, test } from "vitest";
import { breachesIn } from "../test/support/campaign-evidence.ts";
import { createRun, NEW, OLD } from "../test/support/person-evidence.ts";
import { appsAreApart } from "./checker/rules/apps.ts";
import { goodMailArrives } from "./checker/rules/arriving.ts";
import { budgetsHold } from "./checker/rules/budgets.ts";
import { codeProvesItsRequest } from "./checker/rules/codes.ts";
import { formerAddressIsTold, reverifyStandsApart } from "./checker/rules/purposes.ts";
import { statusTellsOfMail } from "./checker/rules/telling.ts";
import { lastAddressStands } from "./checker/rules/users.ts";
import { APPS } from "./rig/apps.ts";

const CHANGE = { purpose: "change", email: NEW };
const REVERIFY = { purpose: "reverify" };

/** Each case follows `begin`. It gives the rule's one breach, or null where the rule holds. */
function testRule(name, rule, begin, cases) {
  test.each(cases)(`${name}: where %s, the breach is %s`, async (_, breach, steps) => {
    const run = createRun();
    begin(run);
    steps(run);
    expect(await breachesIn(rule, run.dump, run.seen)).toEqual(breach ? [expect.stringMatching(breach)] : []);
  });
}

const inTurn =
  (...steps) =>
  (run) => {
    for (const [step, ...given] of steps) run[step](...given);
  };
const one = (...step) => inTurn(step);

const byBlog = (operation, more) => one("call", operation, { app: "blog", ...more });
const webhookAt = (app, named) => one("see", { is: "webhook", app, data: { app: named, request_id: "a" } });
const event = (type, reason = null) => ["insert", "postproof.history", { attempt_id: "a", type, reason }];

testRule("apps are apart", appsAreApart, one("request", "a"), [
  ["the other key finds nothing", null, byBlog("status", { requestId: "a", status: 404 })],
  ["the other key reads a status", /key of blog/, byBlog("status", { requestId: "a" })],
  [
    "the other key learns that a link expired",
    /key of blog/,
    byBlog("confirm", { token: "a", status: 400, body: { reason: "expired" } }),
  ],
  ["the other key spends a code by its address", /key of blog/, byBlog("confirm", { email: OLD, code: "a" })],
  ["a link is used on the other host", null, byBlog("confirm", { token: "a", ip: "::1" })],
  [
    "the sender is the other's",
    /came from/,
    one("request", "b", { stored: { mail: { from: APPS[1].sender } } }),
  ],
  [
    "the link is the other's",
    /leads to/,
    one("request", "b", { stored: { mail: { origin: APPS[1].origin } } }),
  ],
  [
    "a request is stored for the other",
    /belongs to default/,
    one("request", "b", { app: "blog", stored: { app: "default" } }),
  ],
  ["its own endpoint is told", null, webhookAt("default", "default")],
  ["the other endpoint is told", /endpoint of blog/, webhookAt("blog", "blog")],
  [
    "its own suppression withholds mail",
    null,
    inTurn(event("address.suppressed"), event("delivery.failed", "suppressed")),
  ],
  ["another's does", /never suppressed/, inTurn(event("delivery.failed", "suppressed"))],
]);

test("apps are apart: one user with verifications in both is a breach", async () => {
  const run = createRun();
  inTurn(["request", "a"], ["request", "b", { app: "blog" }])(run);
  expect(await breachesIn(appsAreApart, run.dump, run.seen)).toContain("its user belongs to two apps");
});

const refusal = (more) => one("call", "request", { ...REVERIFY, userId: "user-1", status: 422, ...more });

testRule("a reverify stands apart", reverifyStandsApart, inTurn(["set", OLD], ["request", "r", REVERIFY]), [
  ["it is proven beside a change", null, inTurn(["request", "c", CHANGE], ["prove", "r"])],
  ["its proof writes the user", /changed its user/, inTurn(["prove", "r"], ["write", OLD])],
  [
    "its proof ends a change",
    /another purpose/,
    inTurn(["request", "c", CHANGE], ["prove", "r"], ["end", "c"]),
  ],
  ["a request for a change ends it", /another purpose/, inTurn(["request", "c", CHANGE], ["end", "r"])],
  [
    "a proof of the same address ends it",
    /another purpose/,
    inTurn(["request", "s"], ["prove", "s"], ["end", "r"]),
  ],
  ["it dies with the address", null, inTurn(["request", "c", CHANGE], ["prove", "c"], ["end", "r"])],
  ["it outlives the address", /outlived/, inTurn(["request", "c", CHANGE], ["prove", "c"])],
  [
    "another goes to an unproven address",
    /another address/,
    one("request", "q", { ...REVERIFY, email: NEW }),
  ],
  [
    "another lasts half an hour",
    /1800/,
    one("request", "q", { ...REVERIFY, stored: { lifetime_seconds: 1800 } }),
  ],
  ["one for another address is refused", null, refusal({ email: NEW })],
  ["one for the proven address is refused", /was refused/, refusal({ email: OLD })],
]);

const changed = (...steps) => inTurn(["prove", "c"], ...steps);
const BEFORE_CHANGE = inTurn(["set", OLD], ["request", "c", CHANGE]);

testRule("the former address is told", formerAddressIsTold, BEFORE_CHANGE, [
  ["it gets one notice", null, changed(["notify", "n"])],
  ["it gets none", /0 notices/, changed()],
  ["it gets two", /2 notices/, changed(["notify", "n"], ["notify", "m"])],
  ["the new address gets it", /not for the former/, changed(["notify", "n", { email: NEW }])],
  ["it has a link", /link or a code/, changed(["notify", "n", { mail: { token: "n" } }])],
  ["it has a code", /link or a code/, changed(["notify", "n", { mail: { code: "n" } }])],
  ["it shows the address whole", /masked/, changed(["notify", "n", { mail: { addresses: [NEW] } }])],
  ["it is revoked", /was revoked/, changed(["notify", "n"], ["move", "n", "revoked"])],
  ["nothing changed", /no change/, one("notify", "n")],
]);

const UNMAILED = { stored: { mail: false } };

testRule("good mail arrives", goodMailArrives, BEFORE_CHANGE, [
  [
    "a newer request takes a notice back",
    /never arrived/,
    changed(["notify", "n", { mail: false }], ["request", "s"], ["move", "n", "revoked"]),
  ],
  [
    "a signup takes a reverify back",
    /never arrived/,
    inTurn(["request", "r", { ...REVERIFY, ...UNMAILED }], ["request", "s"], ["end", "r"]),
  ],
  [
    "a reverify dies with the address",
    null,
    inTurn(["request", "r", { ...REVERIFY, ...UNMAILED }], ["prove", "c"], ["end", "r"]),
  ],
  [
    "only an earlier success could excuse it",
    /never arrived/,
    changed(["request", "s", UNMAILED], ["call", "status"], ["end", "s"]),
  ],
  ["its user is set", null, inTurn(["request", "s", UNMAILED], ["set", OLD], ["end", "s", "cancelled"])],
  [
    "it is cancelled",
    null,
    inTurn(["request", "s", UNMAILED], ["call", "cancel", { requestId: "s" }], ["end", "s", "cancelled"]),
  ],
  [
    "another is cancelled",
    /never arrived/,
    inTurn(["request", "s", UNMAILED], ["call", "cancel", { requestId: "c" }], ["end", "s", "cancelled"]),
  ],
]);

const typedInSecond = (asked) => inTurn(["request", "b", asked], ["prove", "b", "a"]);
const rejectedInSecond = (asked) =>
  inTurn(
    ["request", "b", asked],
    ["call", "confirm", { requestId: "b", code: "a", status: 400, body: { reason: "wrong_code" } }],
  );

testRule("a code proves its own request", codeProvesItsRequest, one("request", "a"), [
  ["it is typed there", null, one("prove", "a")],
  ["the second asked the same", null, typedInSecond({})],
  ["the second has other metadata", /something else/, typedInSecond({ metadata: { plan: "pro" } })],
  ["the second has an action", /something else/, typedInSecond({ action: "Delete" })],
  ["the second has no key", /something else/, typedInSecond({ ip: "::1" })],
  [
    "both are a reverify",
    /something else/,
    inTurn(["request", "q", REVERIFY], ["request", "r", REVERIFY], ["prove", "r", "q"]),
  ],
  [
    "it is typed in the second, and proves the first",
    /not accepted/,
    inTurn(["request", "b"], ["prove", "b", "a", "a"]),
  ],
  ["the same request rejects it", /was rejected/, rejectedInSecond({})],
  ["a different one does", null, rejectedInSecond({ action: "Delete" })],
]);

const read = (body, app = "default") => ["call", "readUser", { app, body }];

testRule("the last address stands", lastAddressStands, one("request", "a"), [
  ["it is proven and read", null, inTurn(["prove", "a"], read({ email: OLD, source: "proven" }))],
  [
    "the other app reads it",
    /never had/,
    inTurn(["prove", "a"], read({ email: OLD, source: "proven" }, "blog")),
  ],
  ["a success sets none", /did not give/, inTurn(["call", "confirm"], ["close", "a", "verified"])],
  ["setting it ends a verification", null, inTurn(["set", NEW], ["end", "a", "cancelled"])],
  ["setting it leaves one open", /outlived/, one("set", NEW)],
  ["the other app sets it", /no call that sets/, inTurn(["set", NEW, { app: "blog" }], ["end", "a"])],
  ["it is set and then missing", /no address/, inTurn(["set", NEW], ["end", "a"], read({}))],
]);

const told = (requestId, mail) => one("call", "status", { requestId, body: { mail } });

testRule(
  "status tells of the mail",
  statusTellsOfMail,
  inTurn(["request", "a"], ["request", "b", UNMAILED]),
  [
    ["mail that arrived is sent", null, told("a", "sent")],
    ["mail that arrived is undeliverable", /undeliverable/, told("a", "undeliverable")],
    ["mail that never left is sent", /as sent/, told("b", "sent")],
    ["mail that waits is undeliverable", /undeliverable/, told("b", "undeliverable")],
    ["it says nothing", /undefined/, told("a", undefined)],
  ],
);

const charge = (used, subject = OLD) => [
  "insert",
  "postproof.budgets",
  { subject, windows: [{ kind: "mail_per_address_with_key", used }] },
];
const tagged = (tag) => {
  const email = OLD.replace("@", `+${tag}@`);
  return [["request", tag, { email }], charge(1, email)];
};

testRule("budgets hold", budgetsHold, one("request", "a"), [
  ["a mail is charged", null, inTurn(charge(1))],
  ["it is not", /charged for 0/, inTurn()],
  ["a success gives it back", null, one("prove", "a")],
  ["a success keeps it", /charged for 1/, inTurn(["prove", "a"], charge(1))],
  ["tags take an inbox past its limit", /inbox got 3/, inTurn(charge(1), ...tagged("x"), ...tagged("y"))],
]);
