"use client";
import { DURATION_BOUNDS, formatDuration } from "../../../../lib/base/durations.ts";
import type { Overview } from "../../../../lib/history/dashboards/overview.ts";
import { Age, Card, formatCount } from "../components/basics.tsx";
import { Table } from "../components/table.tsx";
import { Histogram, TimeChart } from "./charts.tsx";
import { Dashboard, ToSearch } from "./dashboard.tsx";
import { Funnel } from "./funnel.tsx";
import { NoRoute, Routes } from "./routes.tsx";
import { describeSample } from "./sample.ts";

// Mail normally leaves within a second, and greylisting clears within this.
const LONG_WAIT_SECONDS = 15 * 60;

const boundName = (bound: number | null) =>
  bound === null ? `> ${formatDuration(DURATION_BOUNDS.at(-2) ?? 0)}` : `≤ ${formatDuration(bound)}`;

function Distribution({ title, of }: { title: string; of: Overview["time_to_send"] }) {
  return (
    <Card title={title} note={of.total > 0 && `Half ${boundName(of.median)}, 95% ${boundName(of.p95)}`}>
      {of.total === 0 ? (
        <p className="empty">None in this period.</p>
      ) : (
        <Histogram
          title={title}
          bars={of.buckets.map(({ bound, count }) => ({ name: boundName(bound), count }))}
        />
      )}
    </Card>
  );
}

const Tile = ({ name, value, alarming }: { name: string; value: string; alarming?: boolean }) => (
  <div className={alarming ? "card fault" : "card"}>
    <dt>{name}</dt>
    <dd>{value}</dd>
  </div>
);

const DOMAIN_COLUMNS = {
  Domain: ({ domain }: Overview["domains"][number]) => <ToSearch q={domain}>{domain}</ToSearch>,
  Mails: (row: Overview["domains"][number]) => formatCount(row.mails),
  Failed: (row: Overview["domains"][number]) => formatCount(row.failed),
  Delayed: (row: Overview["domains"][number]) => formatCount(row.delayed),
  Expired: (row: Overview["domains"][number]) => formatCount(row.expired),
};

const WORKER_COLUMNS = {
  Host: (worker: Overview["workers"][number]) => worker.host,
  Connections: (worker: Overview["workers"][number]) => worker.connections,
  Started: (worker: Overview["workers"][number]) => <Age at={worker.started_at} />,
};

const WorstDomains = ({ domains, mail_sample }: Pick<Overview, "domains" | "mail_sample">) => (
  <Card title="Worst recipient domains" note={`Of ${describeSample(mail_sample, "mails")}`}>
    <Table
      label="Worst recipient domains"
      counts
      rows={domains}
      keyOf={(row) => row.domain}
      empty="None of these has failed, been delayed or expired."
      columns={DOMAIN_COLUMNS}
    />
  </Card>
);

function Figures({ mail, failures, queue, routes, workers, ...more }: Overview) {
  const sum = (line: "requested" | "confirmed") => mail.reduce((total, step) => total + step[line], 0);
  return (
    <>
      {workers.length === 0 && (
        <p className="alert fault" role="alert">
          No worker is running, so no mail leaves. Ask the operator to start one.
        </p>
      )}
      <NoRoute routes={routes} />
      <dl className="tiles">
        <Tile name="Queue depth" value={formatCount(queue.depth) + (queue.more ? "+" : "")} />
        <Tile
          name="Oldest waiting mail"
          value={queue.depth ? formatDuration(queue.oldest_seconds) : "none"}
          alarming={queue.oldest_seconds > LONG_WAIT_SECONDS}
        />
        <Tile name="Live workers" value={String(workers.length)} alarming={workers.length === 0} />
        <Tile
          name="Confirmed, of mails requested"
          value={
            sum("requested")
              ? `${Math.min(100, Math.round((100 * sum("confirmed")) / sum("requested")))}%`
              : "none yet"
          }
        />
      </dl>
      <Routes routes={routes} />
      <div className="grid">
        <Card title="Mail" note="Sent includes notices of a change">
          <TimeChart
            title="Mail over time"
            steps={mail}
            lines={{
              requested: { name: "Requested", color: "one" },
              sent: { name: "Sent", color: "two" },
              confirmed: { name: "Confirmed", color: "three" },
            }}
          />
        </Card>
        <Card title="Failures">
          <TimeChart
            title="Failures over time"
            steps={failures}
            stacked
            lines={{
              database: { name: "Database", color: "four" },
              provider: { name: "Provider", color: "two" },
              invalid_token: { name: "Invalid token", color: "one" },
            }}
          />
        </Card>
        <Distribution title="Time to send" of={more.time_to_send} />
        <Distribution title="Time to confirm" of={more.time_to_confirm} />
        <Funnel {...more} />
        <WorstDomains {...more} />
        <Card title="Workers">
          <Table
            label="Live workers"
            counts
            rows={workers}
            keyOf={(worker) => worker.id}
            empty="None is running."
            columns={WORKER_COLUMNS}
          />
        </Card>
      </div>
    </>
  );
}

export const OverviewPage = () => (
  <Dashboard<Overview> title="Overview" path="overview">
    {(overview) => <Figures {...overview} />}
  </Dashboard>
);
