import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linksAndCodes } from "./links-and-codes.ts";

const pick = (parts) => linksAndCodes({ subject: "", text: "", html: "", ...parts });

test.each([
  [{ text: "Open http://localhost:3000/reset?t=a_b-c&u=1." }, ["http://localhost:3000/reset?t=a_b-c&u=1"]],
  [
    { text: "(http://127.0.0.1:4000/a), <https://acme.test/b>" },
    ["http://127.0.0.1:4000/a", "https://acme.test/b"],
  ],
  [
    { text: "https://acme.test/?a=1&b=2", html: "<A HREF='https://acme.test/?a=1&amp;b=2'>Go</A>" },
    ["https://acme.test/?a=1&b=2"],
  ],
  [
    { html: '<a href="acme://join/7">App</a> or https://acme.test/join' },
    ["acme://join/7", "https://acme.test/join"],
  ],
  [
    {
      text: "help@acme.com",
      html: '<a href="mailto:a@acme.test">a</a><a href="#">b</a><img src="https://acme.test/l.png">',
    },
    [],
  ],
])("the links of %j", (parts, links) => {
  expect(pick(parts).links).toEqual(links);
});

test.each([
  [{ text: "Your code is 004217." }, ["004217"]],
  [{ subject: "004 217 is your code", text: "Code:004-217" }, ["004217"]],
  [{ text: "Order 55121. Enter 004217\n© 2027 Acme" }, ["004217", "55121"]],
  [{ text: "PIN 4821, or K7Q9ZD. WELCOME" }, ["4821", "K7Q9ZD"]],
  [
    {
      html: '<style>p { width: 123456 }</style><p style="color:#112233">Code</p><p><b>004</b><b>217</b></p>',
    },
    ["004217"],
  ],
  [{ text: "https://acme.test/r?n=123456 on 2027-01-04 for $1200 or 1234.50; call +1 555 123 4567" }, []],
])("the codes of %j", (parts, codes) => {
  expect(pick(parts).codes).toEqual(codes);
});

test("any six digits are found beside any token's link, which stays whole", () => {
  const property = fc.property(
    fc.stringMatching(/^\d{6}$/),
    fc.stringMatching(/^[\w-]{8,40}$/),
    (code, token) => {
      const link = `https://acme.test/reset?token=${token}`;
      expect(pick({ text: `Open ${link}\nor enter ${code}.` })).toEqual({ links: [link], codes: [code] });
    },
  );
  fc.assert(property, { seed: 1 });
});
