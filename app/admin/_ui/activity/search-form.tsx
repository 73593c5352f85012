import { type Ref, useEffect, useImperativeHandle, useRef, useState } from "react";
import { isPlainDomain } from "../../../../lib/base/pasted-secrets.ts";
import type { SearchInput } from "../../../../lib/contract/console.ts";
import { ATTEMPT_STATUSES, MAX_SEARCH_LENGTH } from "../../../../lib/contract/states.ts";
import { AppChoice } from "../components/app-choice.tsx";
import { Choice, Field, optionsOf, type Values } from "../components/forms.tsx";

const TIMES = {
  "": "Any time",
  "15m": "Last 15 minutes",
  "1h": "Last hour",
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  between: "Between…",
};

/** A `datetime-local` field has no time zone: it is read and written in the browser's. */
const toLocal = (iso = "") =>
  Date.parse(iso) ? new Date(iso).toLocaleString("sv").replace(" ", "T").slice(0, 16) : "";
const fromLocal = (local = "") => (Date.parse(local) ? new Date(local).toISOString() : undefined);

const valuesOf = ({
  q = "",
  status = "",
  domain = "",
  app = "",
  last = "",
  from,
  until,
}: Record<string, string | undefined>) => ({
  q,
  status,
  domain,
  app,
  time: from || until ? "between" : last,
  from: toLocal(from),
  until: toLocal(until),
});

const endOfMinute = (iso?: string) => iso?.replace("00.000Z", "59.999999Z");

// Whoever pastes an address as the domain means its domain.
const domainIn = (typed: string) => typed.replace(/.*[@＠]/s, "").trim();

function inputOf({ q, status, domain = "", app, time, from, until }: Values): SearchInput {
  const period =
    time === "between" ? { from: fromLocal(from), until: endOfMinute(fromLocal(until)) } : { last: time };
  const given = Object.entries({ q, status, app, domain: domainIn(domain), ...period });
  return Object.fromEntries(given.filter(([, value]) => value));
}

/** Applies what the boxes hold and gives it, unless one of them is wrong. */
export type Apply = () => SearchInput | undefined;

type Props = { input: SearchInput; go(next: SearchInput): void; ref: Ref<Apply> };

export function SearchForm({ input, go, ref }: Props) {
  const current = JSON.stringify(input);
  const [values, setValues] = useState<Values>(valuesOf(input));
  useEffect(() => setValues(valuesOf(JSON.parse(current))), [current]);

  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    box.current?.focus();
    function focusOnSlash(event: KeyboardEvent) {
      if (event.key !== "/" || (event.target as Element).matches("input, select")) return;
      event.preventDefault();
      box.current?.select();
    }
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  // The form is not sent while the box holds anything else, so that a link or a code reaches no URL.
  const domainBox = useRef<HTMLInputElement>(null);
  const domain = domainIn(values.domain ?? "");
  useEffect(() => {
    const isSound = !domain || isPlainDomain(domain);
    domainBox.current?.setCustomValidity(
      isSound ? "" : "Give a domain such as example.com. Anything else goes into Search.",
    );
  }, [domain]);

  const isTooLong = (values.q ?? "").length > MAX_SEARCH_LENGTH;
  useEffect(() => {
    box.current?.setCustomValidity(
      isTooLong
        ? `Paste at most ${MAX_SEARCH_LENGTH} characters, such as the link or the mail's last lines.`
        : "",
    );
  }, [isTooLong]);

  useImperativeHandle(ref, () => () => {
    if (!box.current?.form?.reportValidity()) return undefined;
    const isChanged = JSON.stringify(values) !== JSON.stringify(valuesOf(input));
    if (isChanged) go(inputOf(values));
    return isChanged ? inputOf(values) : input;
  });

  const bind = (name: string, appliesAtOnce = false) => ({
    value: values[name],
    onChange({ target: { value, form } }: { target: HTMLInputElement | HTMLSelectElement }) {
      setValues({ ...values, [name]: value });
      if (appliesAtOnce && value !== "between" && form?.reportValidity())
        go(inputOf({ ...values, [name]: value }));
    },
  });

  return (
    <search>
      <form
        className="search"
        onSubmit={(event) => {
          event.preventDefault();
          go(inputOf(values));
        }}
      >
        <div className="box">
          <input
            ref={box}
            type="search"
            aria-label="Search"
            placeholder="Reference, address, link, user ID, request ID, Message-ID or domain"
            autoComplete="off"
            spellCheck={false}
            {...bind("q")}
          />
          <button type="submit" className="primary">
            Search
          </button>
        </div>
        <div className="filters">
          <Choice
            label="Status"
            options={{ "": "Any status", ...optionsOf(ATTEMPT_STATUSES) }}
            {...bind("status", true)}
          />
          <AppChoice {...bind("app", true)} />
          <Choice label="Time" options={TIMES} {...bind("time", true)} />
          {values.time === "between" && (
            <>
              <Field label="From" type="datetime-local" required={false} {...bind("from")} />
              <Field label="Until" type="datetime-local" required={false} {...bind("until")} />
            </>
          )}
          <Field
            ref={domainBox}
            label="Domain"
            placeholder="Any domain"
            autoComplete="off"
            required={false}
            {...bind("domain")}
          />
        </div>
      </form>
    </search>
  );
}
