import { useState } from "react";
import { formatDuration } from "../../../../lib/base/durations.ts";
import type { Step } from "../../../../lib/history/timeline.ts";
import { Card, Moment, searchPath, To } from "../components/basics.tsx";

// An outage of hours leaves hundreds of like steps between the start and the latest news.
const SHOWN_AT_EACH_END = 15;

const StepItem = ({ step, numbered }: { step: Step; numbered: boolean }) => (
  <li className={step.severity}>
    <div className="when">
      <Moment at={step.at} />
      {step.gap_seconds !== null && (
        <span className={step.gap_seconds >= 60 ? "gap long" : "gap"}>
          +{formatDuration(step.gap_seconds)}
        </span>
      )}
    </div>
    <div className="what">
      <div className="row spread">
        <span>
          <strong>{step.title}</strong>{" "}
          {numbered && step.attempt_number && (
            <span className="badge closed">mail {step.attempt_number}</span>
          )}{" "}
          {step.route && <span className="badge closed">route {step.route}</span>}{" "}
          <code className="muted">{step.reason ? `${step.type}: ${step.reason}` : step.type}</code>
        </span>
        <To className="muted" href={searchPath(step.correlation_id)} title="Correlation ID">
          <code>{step.correlation_id}</code>
        </To>
      </div>
      {step.detail && <samp>{step.detail}</samp>}
    </div>
  </li>
);

export function Timeline({ steps, numbered }: { steps: Step[]; numbered: boolean }) {
  const [isWhole, setIsWhole] = useState(false);
  const hidden = isWhole || steps.length < SHOWN_AT_EACH_END * 3 ? 0 : steps.length - SHOWN_AT_EACH_END * 2;
  // Steps are only ever added, so a step's place is its identity.
  const items = [...steps.entries()].map(([place, step]) => (
    <StepItem key={place} step={step} numbered={numbered} />
  ));
  const unfold = (
    <li key="more">
      <div className="when" />
      <div className="what">
        <button type="button" className="small" onClick={() => setIsWhole(true)}>
          Show {hidden} more steps
        </button>
      </div>
    </li>
  );
  return (
    <Card title="Timeline" note={`Times in ${Intl.DateTimeFormat().resolvedOptions().timeZone}`}>
      <ol className="timeline">{hidden ? items.toSpliced(SHOWN_AT_EACH_END, hidden, unfold) : items}</ol>
    </Card>
  );
}
