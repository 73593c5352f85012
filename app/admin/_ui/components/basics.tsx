"use client";
import Link from "next/link";
import { type ComponentProps, type ReactNode, useEffect, useId, useState } from "react";
import { formatDuration } from "../../../../lib/base/durations.ts";
import type { Diagnosis } from "../../../../lib/contract/diagnosis.ts";
import type { AttemptStatus } from "../../../../lib/contract/states.ts";

/** Prefetching would render a page on the server for every row of a list. */
export const To = (props: ComponentProps<typeof Link>) => <Link prefetch={false} {...props} />;

export const searchPath = (q: string) => `/admin?${new URLSearchParams({ q })}`;

export const formatCount = (count: number) => count.toLocaleString("en");

export const Brand = () => (
  <span className="brand">
    <svg viewBox="0 0 32 32" aria-hidden="true">
      <rect width="32" height="32" rx="8" />
      <path d="m9 17 5 5 9-11" />
    </svg>
    Postproof
  </span>
);

const SEVERITY_OF_STATUS: Record<AttemptStatus, Diagnosis["severity"]> = {
  queued: "warning",
  sending: "warning",
  sent: "pending",
  confirmed: "success",
  failed: "fault",
  expired: "closed",
  revoked: "closed",
};

export const Status = ({ status }: { status: AttemptStatus }) => (
  <span className={`badge ${SEVERITY_OF_STATUS[status]}`}>{status}</span>
);

const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

export const formatMoment = (at: string) => MOMENT.format(new Date(at));

export const Moment = ({ at }: { at: string }) => (
  <time dateTime={at} title={at}>
    {formatMoment(at)}
  </time>
);

/** Keeps its own time, since a refresh that finds no change renders nothing. */
export function Age({ at }: { at: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 5000);
    return () => clearInterval(timer);
  }, []);
  const seconds = (now - Date.parse(at)) / 1000;
  return (
    <time dateTime={at} title={formatMoment(at)}>
      {seconds < 10 ? "just now" : `${formatDuration(seconds).replace(/\.\d/, "")} ago`}
    </time>
  );
}

export function Copy({ text, label }: { text: string; label: string }) {
  const [outcome, setOutcome] = useState<string>();
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // Browsers allow it only over HTTPS.
      setOutcome("Cannot copy here");
    }
    setTimeout(() => setOutcome(undefined), 2000);
  }
  return (
    <button type="button" className="small" aria-live="polite" onClick={copy}>
      {outcome ?? label}
    </button>
  );
}

export function Card({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {note && <div className="muted">{note}</div>}
      </header>
      {children}
    </section>
  );
}

export const Heading = ({ title, children }: { title: ReactNode; children?: ReactNode }) => (
  <div className="heading">
    <h1>{title}</h1>
    <div className="row">{children}</div>
  </div>
);

/** Terms with no value are left out. */
export const Facts = ({ of }: { of: Record<string, ReactNode> }) => (
  <dl className="facts">
    {Object.entries(of).flatMap(([term, value]) =>
      value === null || value === undefined || value === false ? (
        []
      ) : (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ),
    )}
  </dl>
);
