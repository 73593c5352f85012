import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.ts";
import { dateOptions, readDate } from "./dates.ts";
import { textFile } from "./lines.ts";
import { openTable } from "./table.ts";
import { createUserReader, USER_COLUMNS } from "./user-rows.ts";

/** Each row as `line user_id email date`, or `line fault`, after whatever was said on the way. */
async function read(content, options = {}) {
  const path = join(scratchFolder(), "users.csv");
  writeFileSync(path, content);
  const table = await openTable(textFile(path, options.encoding), USER_COLUMNS);
  const said = [];
  const readUser = createUserReader(table, dateOptions(options), (line) => said.push(line));
  for (const row of (await Array.fromAsync(table.rows())).flat()) {
    const user = row.fault ? row : await readUser(row.cells);
    const text =
      user.fault ?? `${user.externalId} ${user.address.email} ${user.verifiedAt?.toISOString().slice(0, 10)}`;
    said.push(`${row.line} ${text}`);
  }
  return said;
}

test.each([
  ["2024-02-13T09:30:05.123456Z", "2024-02-13T09:30:05.123Z"],
  ["2024-02-13 09:30:05.5+01", "2024-02-13T08:30:05.500Z"],
  ["2024-02-13 09:30:05 -0530", "2024-02-13T15:00:05.000Z"],
  ["2024-02-13 09:30:05 +0000 UTC", "2024-02-13T09:30:05.000Z"],
  ["2024-02-13 09:30:05 +0100 CET", "2024-02-13T08:30:05.000Z"],
  ["2024-02-13T09:30:05+01:00[Europe/Berlin]", "2024-02-13T08:30:05.000Z"],
  ["13-FEB-24 09.30.05.120000 PM", "2024-02-13T21:30:05.120Z"],
  ["13.2.2024 9.30", "2024-02-13T09:30:00.000Z"],
  ["2/13/2024 12:30 AM", "2024-02-13T00:30:00.000Z"],
  ["February 13th, 2024 at 9:30 p.m.", "2024-02-13T21:30:00.000Z"],
  ["Tue Feb 13 2024 09:30:05 GMT+0100 (Central European Standard Time)", "2024-02-13T08:30:05.000Z"],
  ["Tue Feb 13 09:30:05 UTC 2024", "2024-02-13T09:30:05.000Z"],
  ["1707816605", "2024-02-13T09:30:05.000Z"],
  ["1707816605000", "2024-02-13T09:30:05.000Z"],
  ["45335,5", "2024-02-13T12:00:00.000Z"],
  ...[
    "13.02.2024",
    "13-FEB-24",
    "13. Februar 2024",
    "13 févr. 2024",
    "20240213",
    "2024/2/13",
    "2024年2月13日",
  ].map((text) => [text, "2024-02-13T00:00:00.000Z"]),
])("%s is %s", (text, moment) => {
  expect(readDate(text, dateOptions({}))).toEqual(new Date(moment));
});

test.each([
  ["01/02/2024", /more than one way/],
  ["13/02/24", /more than one way/],
  ["2024-02-30", /not a date/],
  ["2024-02-13 25:00", /not a date/],
  ["2024-02-13 09:30 CST", /not a date/],
  ["2024", /not a date/],
  ["jo@example.test", /^is not a date[^@]*$/],
  ["2999-01-01", /future/],
])("%s is refused", (text, fault) => {
  expect(readDate(text, dateOptions({})).fault).toMatch(fault);
});

test("any moment comes back from any spelling, in any zone", () => {
  const formats = { dmy: "dd.MM.yy HH:mm:ss", mdy: "M/d/yyyy h:mm:ss a", ymd: "yyyy-MM-dd'T'HH:mm:ssZZ" };
  const property = fc.property(
    fc.integer({ min: 1e9, max: 1.7e9 }),
    fc.constantFrom(...Object.keys(formats)),
    fc.constantFrom("utc", "Asia/Kolkata", "UTC-3"),
    (seconds, dateOrder, timeZone) => {
      const text = DateTime.fromSeconds(seconds, { zone: timeZone, locale: "en-US" }).toFormat(
        formats[dateOrder],
      );
      expect(readDate(text, dateOptions({ dateOrder, timeZone }))).toEqual(new Date(seconds * 1000));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("the order of day and month comes from the option or the file's other dates, and is never guessed", async () => {
  const file = "user_id,email,verified_at\n1,a@example.test,01/02/2024\n";
  expect(await read(file)).toEqual([expect.stringMatching(/^2 verified_at 01\/02\/2024 .*--date-order/)]);
  expect(await read(file, { dateOrder: "MDY" })).toEqual(["2 1 a@example.test 2024-01-02"]);
  const settled = `${file}2,b@example.test,13/02/2024\n`;
  expect(await read(settled)).toEqual([
    expect.stringContaining("as dmy"),
    "2 1 a@example.test 2024-02-01",
    "3 2 b@example.test 2024-02-13",
  ]);
  expect((await read(`${settled}3,c@example.test,02/13/2024`))[0]).toMatch(/--date-order/);
});

test("a bad row is named by its line, and costs no other", async () => {
  const lines = [
    "id,Name,E-Mail,verified",
    '1,"Two\nlines",a@example.test,t',
    '2,"Open,b@example.test,t',
    '3,"Cy",c@example.test,t',
    '4,Di "Dee" Lu,d@example.test,t',
    "5,Lu, Ed,e@example.test,t",
    "1.23457E+17,Fay,f@example.test,t",
    "NULL,Gus,g@example.test,t",
    "8,Hal,h@example.test,false",
    "9,Ivy,ivy,t",
    '10,"Jo,j@example.test,t',
    "11,Kim\0,k@example.test,1",
  ];
  expect(await read(lines.join("\n"))).toEqual([
    "2 1 a@example.test undefined",
    "4 has a quote that is not closed",
    "5 3 c@example.test undefined",
    "6 4 d@example.test undefined",
    expect.stringMatching(/^7 has 5 cells/),
    expect.stringMatching(/^8 user_id is a number/),
    "9 user_id is empty",
    expect.stringMatching(/^10 is not marked as verified/),
    "11 email has no @",
    "12 has a quote that is not closed",
    "13 11 k@example.test undefined",
  ]);
});

test.each([
  ["verified_at", "", "1 a@example.test undefined"],
  ["email_verified_at", "NULL", "is not verified, as email_verified_at is empty"],
  ["confirmed_at", "2024-02-13", "1 a@example.test 2024-02-13"],
  ["confirmed_at,verified", ",YES", "1 a@example.test undefined"],
  ["Verified on", "", "is not verified, as Verified on is empty"],
  ["verified_at,isEmailVerified", ",false", "is not marked as verified"],
  ["emailVerified", "2024-02-13", "1 a@example.test 2024-02-13"],
  ...["", "NULL", "0", "f", "FALSCH"].map((cell) => ["emailVerified", cell, "is not marked as verified"]),
])("an export of all users makes none verified who was not: %s of %j", async (titles, cells, expected) => {
  expect(await read(`id,email,${titles}\n1,a@example.test,${cells}`)).toEqual([
    expect.stringContaining(`2 ${expected}`),
  ]);
});

test("a column that may say who is verified is never passed over", async () => {
  await expect(read("id,email,Verification status\n1,a@example.test,pending")).rejects.toThrow(
    /"Verification status" may say/,
  );
  expect(await read("id,email,confirmation_token,confirmed\n1,a@example.test,x,1")).toEqual([
    "2 1 a@example.test undefined",
  ]);
});

test("bytes that are not UTF-8 are never stored, and a file that cannot be read says why", async () => {
  const file = Buffer.from("user_id,email\n1,zoë@example.test", "latin1");
  expect(await read(file)).toEqual([expect.stringContaining("--encoding")]);
  expect(await read(file, { encoding: "windows-1252" })).toEqual(["2 1 zoë@example.test undefined"]);
  await expect(read("1,a@example.test")).rejects.toThrow(/no header.*user_id and email/);
  await expect(read("")).rejects.toThrow(/no header/);
  await expect(read("user_id,email,Email")).rejects.toThrow(/email twice/);
  await expect(read(Buffer.from("user_id,email\n", "utf16le"))).rejects.toThrow(/utf-16le/);
  await expect(read("PK\x03\x04\0\0")).rejects.toThrow(/as CSV/);
});

test("a table reads the same however it was exported", async () => {
  const note = fc.string({ unit: fc.constantFrom(...'aë😀,;|\t"\n '), maxLength: 12 });
  const layout = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|", "^"),
    record_delimiter: fc.constantFrom("\n", "\r\n", "\r"),
    quoted: fc.boolean(),
    encoding: fc.constantFrom("utf8", "utf16le"),
    title: fc.constantFrom([], [["Users of Acme"], [""]]),
    header: fc.constantFrom(["user_id", "email", "verified_at"], ["User ID", "EMAIL", "verifiedAt"]),
    notes: fc.array(note, { minLength: 1, maxLength: 7 }),
  });
  // Enough rows to cross the ends of chunks.
  const users = Array.from({ length: 700 }, (_, id) => [`00${id}`, `zoë${id}@example.test`, "2024-02-13"]);
  const property = fc.asyncProperty(layout, async ({ encoding, title, header, notes, ...dialect }) => {
    const rows = users.map((user, index) => [notes[index % notes.length], ...user]);
    const text = stringify([...title, ["note", ...header], ["", "", "", ""], ...rows], {
      ...dialect,
      quoted_match: /\n/,
    });
    let line = title.length + 3;
    const expected = rows.map(([own, ...user]) => {
      line += own.split("\n").length;
      return [line - own.split("\n").length, ...user].join(" ");
    });
    expect(await read(Buffer.from(`\ufeff${text}`, encoding))).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
