import type { Settings } from "../../config/settings.ts";
import type { Log } from "../log.ts";

type Span = {
  /** Its W3C `traceparent`, for a later span to continue from. */
  traceparent: string;
  /** `fault` marks the span as failed. It and the attributes must hold nothing that a log may not. */
  end(attributes: Record<string, string | number | undefined>, fault?: string): void;
};

export type Tracing = {
  start(name: string, kind: "producer" | "consumer", traceparent: string | null | undefined): Span;
  close(): Promise<void>;
};

/** Nothing, and no SDK in memory, unless a collector is named. */
export async function openTracing(settings: Settings, log: Log): Promise<Tracing | undefined> {
  const endpoint = settings.OTEL_EXPORTER_OTLP_ENDPOINT;
  return endpoint ? (await import("./opentelemetry.ts")).exportTo(endpoint, settings, log) : undefined;
}
