import { useEffect, useRef, useState } from "react";
import type { SearchInput } from "../../../../lib/contract/console.ts";
import { ATTEMPT_STATUSES } from "../../../../lib/contract/states.ts";
import { Choice, Field, optionsOf, type Values } from "../kit/forms.tsx";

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
  last = "",
  from,
  until,
}: Record<string, string | undefined>) => ({
  q,
  status,
  domain,
  time: from || until ? "between" : last,
  from: toLocal(from),
  until: toLocal(until),
});

function inputOf({ q, status, domain = "", time, from, until }: Values): SearchInput {
  const period = time === "between" ? { from: fromLocal(from), until: fromLocal(until) } : { last: time };
  // Whoever pastes an address as the domain means its domain, and the address stays out of the URL.
  return { q, status, domain: domain.replace(/.*[@＠]/s, "").trim(), ...period } as SearchInput;
}

export function SearchForm({ input, go }: { input: SearchInput; go(next: SearchInput): void }) {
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

  const bind = (name: string, appliesAtOnce = false) => ({
    value: values[name],
    onChange({ target: { value } }: { target: { value: string } }) {
      setValues({ ...values, [name]: value });
      if (appliesAtOnce && value !== "between") go(inputOf({ ...values, [name]: value }));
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
            placeholder="Reference, address, user ID, request ID, Message-ID or domain"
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
          <Choice label="Time" options={TIMES} {...bind("time", true)} />
          {values.time === "between" && (
            <>
              <Field label="From" type="datetime-local" required={false} {...bind("from")} />
              <Field label="Until" type="datetime-local" required={false} {...bind("until")} />
            </>
          )}
          <Field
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
