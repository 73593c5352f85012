import type { Overview } from "../../../../lib/history/dashboards/overview.ts";
import { Age, Card, formatCount, Moment } from "../kit/bits.tsx";
import { Table } from "../kit/table.tsx";

type Route = Overview["routes"][number];

const NAME_AND_STATE = {
  Route: ({ name }: Route) => <span className="strong">{name}</span>,
  State: ({ rest }: Route) => (
    <span className={`badge ${rest ? "fault" : "success"}`}>{rest ? "resting" : "in service"}</span>
  ),
};

const REST = {
  Reason: ({ rest }: Route) =>
    rest && (
      <div className="rest">
        <span>
          {rest.cause} <code className="muted">{rest.reason}</code>
        </span>
        {rest.detail && <samp>{rest.detail}</samp>}
      </div>
    ),
  Since: ({ rest }: Route) => rest && <Age at={rest.since} />,
  // A probe is a try of real mail, so one that is due waits for mail that needs this route.
  "Next probe": ({ rest }: Route) =>
    rest && (rest.probe_is_due ? "with the next mail that needs it" : <Moment at={rest.probe_at} />),
};

const TRIES = {
  Sent: (route: Route) => formatCount(route.sent),
  "Not sent": (route: Route) => formatCount(route.unsent),
  Uncertain: (route: Route) => formatCount(route.uncertain),
};

export const Routes = ({ routes }: { routes: Route[] }) => (
  <Card title="Routes" note="In order of preference, with their tries in this time">
    <Table
      label="Routes"
      rows={routes}
      keyOf={(route) => route.name}
      columns={{ ...NAME_AND_STATE, ...(routes.some(({ rest }) => rest) && REST), ...TRIES }}
    />
  </Card>
);

export const NoRoute = ({ routes }: { routes: Route[] }) =>
  routes.every(({ rest }) => rest) && (
    <p className="alert fault" role="alert">
      No route takes mail just now. Mail waits for up to four hours, and leaves by itself once one does.
    </p>
  );
