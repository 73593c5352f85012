import {
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import {
  parseKeyPairsIntoRecord,
  setGlobalErrorHandler,
  W3CTraceContextPropagator,
} from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from "@opentelemetry/sdk-trace";
import { describeError } from "../../base/redact.ts";
import { within } from "../../base/unavailable.ts";
import type { Settings } from "../../config/settings.ts";
import type { Log } from "../log.ts";
import type { Tracing } from "./tracing.ts";

// A dead collector must not use up the time that a process has to stop.
const EXPORT_MS = 2000;
const KINDS = { producer: SpanKind.PRODUCER, consumer: SpanKind.CONSUMER };

/** The provider is never made the global one: Next.js would then add spans of its own, with links in their URLs. */
export function exportTo(endpoint: string, settings: Settings, log: Log): Tracing {
  const warn = (error: unknown) => log.warn({ error: describeError(error) }, "exporting traces failed");
  setGlobalErrorHandler(warn);
  const exporter = new OTLPTraceExporter({
    url: `${endpoint.replace(/\/$/, "")}/v1/traces`,
    headers: parseKeyPairsIntoRecord(settings.OTEL_EXPORTER_OTLP_HEADERS),
    timeoutMillis: EXPORT_MS,
  });
  const provider = new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes({ "service.name": settings.OTEL_SERVICE_NAME })),
    sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(settings.OTEL_TRACES_SAMPLER_ARG) }),
    spanProcessors: [new BatchSpanProcessor({ exporter })],
  });
  const tracer = provider.getTracer("postproof");
  const propagator = new W3CTraceContextPropagator();

  return {
    start(name, kind, traceparent) {
      const parent = propagator.extract(ROOT_CONTEXT, { traceparent }, defaultTextMapGetter);
      const span = tracer.startSpan(name, { kind: KINDS[kind] }, parent);
      const carrier = { traceparent: "" };
      propagator.inject(trace.setSpan(ROOT_CONTEXT, span), carrier, defaultTextMapSetter);
      return {
        traceparent: carrier.traceparent,
        end(attributes, fault) {
          if (fault) span.setStatus({ code: SpanStatusCode.ERROR, message: fault });
          span.setAttributes(attributes).end();
        },
      };
    },
    close: () => within(EXPORT_MS, provider.shutdown()).catch(warn),
  };
}
