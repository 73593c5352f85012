import type { Overview } from "../../../../lib/history/dashboards/overview.ts";
import { Age, Card, formatCount, Moment } from "../components/basics.tsx";
import { Table } from "../components/table.tsx";

type Route = Overview["routes"][number];
type State = Pick<Route, "name" | "rest">;

const NAME_AND_STATE = {
  Route: ({ name }: State) => <span className="strong">{name}</span>,
  State: ({ rest }: State) => (
    <span className={`badge ${rest ? "fault" : "success"}`}>{rest ? "resting" : "in service"}</span>
  ),
};

const REST = {
  Reason: ({ rest }: State) =>
    rest && (
      <div className="rest">
        <span>
          {rest.cause} <code className="muted">{rest.reason}</code>
        </span>
        {rest.detail && <samp>{rest.detail}</samp>}
      </div>
    ),
  Since: ({ rest }: State) => rest && <Age at={rest.since} />,
  // A probe is a try of real mail, so one that is due waits for mail that needs this route.
  "Next probe": ({ rest }: State) =>
    rest && (rest.probe_is_due ? "with the next mail that needs it" : <Moment at={rest.probe_at} />),
};

export const stateColumns = (routes: State[]) => ({
  ...NAME_AND_STATE,
  ...(routes.some(({ rest }) => rest) && REST),
});

const TRIES = {
  Sent: (route: Route) => formatCount(route.sent),
  "Not sent": (route: Route) => formatCount(route.unsent),
  Uncertain: (route: Route) => formatCount(route.uncertain),
};

export const Routes = ({ routes }: { routes: Route[] }) => (
  <Card title="Routes" note="In order of preference, with their tries in this period">
    <Table
      label="Routes"
      rows={routes}
      keyOf={(route) => route.name}
      columns={{ ...stateColumns(routes), ...TRIES }}
    />
  </Card>
);

export const NoRoute = ({ routes }: { routes: State[] }) =>
  routes.every(({ rest }) => rest) && (
    <p className="alert fault" role="alert">
      No route takes mail just now. Mail waits for up to four hours, and leaves by itself once one does.
    </p>
  );
