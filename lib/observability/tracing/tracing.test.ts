import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../../../cli/local/ports.ts";
import { startCommand } from "../../../test/support/command.ts";
import { systemForTest, uniqueEmail } from "../../../test/support/system.ts";
import { createKey } from "../../api-keys/keys.ts";
import { listen } from "../../http/listen.ts";

const [TRACE, PARENT] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const traceparent = `00-${TRACE}-${PARENT}-01`;
const NAME_SDK_MODULES = `--import=data:text/javascript,${encodeURIComponent(`
  process.getBuiltinModule("module").registerHooks({ load(url, context, next) {
    const loaded = next(url, context);
    if (String(loaded.source).includes("node_modules/@opentelemetry/sdk-")) console.error("sdk in", url);
    return loaded;
  } })`)}`;

async function startCollector() {
  const posts = [];
  const server = await listen("127.0.0.1", 0, async (request, response) => {
    posts.push({ path: request.url, team: request.headers["x-team"], body: await text(request) });
    response.end("{}");
  });
  onTestFinished(server.stop);
  const spans = () =>
    posts.flatMap(({ body }) =>
      JSON.parse(body).resourceSpans.flatMap((one) => one.scopeSpans.flatMap((scope) => scope.spans)),
    );
  return { url: `http://127.0.0.1:${server.port}`, posts, spans };
}

async function startWeb(system, command, settings) {
  const process = startCommand([command], {
    ...system.environment,
    ...settings,
    NODE_OPTIONS: NAME_SDK_MODULES,
  });
  const { port } = await process.logged("web started");
  const url = `http://127.0.0.1:${port}`;
  const keyed = { authorization: `Bearer ${await createKey(system.runtime.db, "tests")}` };
  async function post(path, body, headers = keyed) {
    const init = { method: "POST", headers: { ...headers, traceparent }, body: JSON.stringify(body) };
    return (await fetch(`${url}/api/v1/verifications${path}`, init)).json();
  }
  return { ...process, url, post };
}

test("one trace joins the host app's span, the request, and each try in another process", async () => {
  const collector = await startCollector();
  const settings = {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_HEADERS: "x-team=mail%20team",
  };
  const system = await systemForTest({}, { worker: false });
  const web = await startWeb(system, "web", settings);
  const email = uniqueEmail();
  system.relay.setFault(email, { kind: "defer", times: 1, reply: `451 4.7.1 <${email}> greylisted` });
  const { request_id } = await web.post("", { email, user_id: email });
  const [{ id, outbox }] = await system.story(request_id);
  expect(outbox.payload).toEqual({ attempt_id: id });
  expect(await system.sql("select data from postproof_queue.job")).toEqual([{ data: { attempt_id: id } }]);

  const worker = startCommand(["worker"], { ...system.environment, ...settings });
  const { token } = await system.mailTo(email);
  await (await fetch(`${web.url}/v/${token}`)).text();
  await web.post(`/${request_id}/resend`, undefined, {});
  await system.mailTo(email, 2);
  const [{ stderr }] = await Promise.all([web.stop(), worker.stop()]);
  expect(stderr).toContain("sdk");

  const spans = collector.spans();
  const childrenOf = (spanId) => spans.filter((span) => span.parentSpanId === spanId);
  expect(spans).toHaveLength(5);
  expect(childrenOf(PARENT)).toMatchObject([{ name: "request verification", traceId: TRACE }]);
  expect(childrenOf(childrenOf(PARENT)[0].spanId)).toMatchObject([
    { name: "deliver mail", traceId: TRACE, status: { code: 2, message: "deferred" } },
    {
      name: "deliver mail",
      traceId: TRACE,
      attributes: expect.arrayContaining([{ key: "postproof.attempt_id", value: { stringValue: id } }]),
    },
  ]);
  const strangers = spans.find((span) => span.name === "resend verification");
  expect(strangers.traceId).not.toBe(TRACE);
  expect(childrenOf(strangers.spanId)).toMatchObject([{ name: "deliver mail", traceId: strangers.traceId }]);

  for (const post of collector.posts) {
    expect(post).toMatchObject({ path: "/v1/traces", team: "mail team" });
    for (const secret of [email.split("@")[0], token, request_id]) expect(post.body).not.toContain(secret);
  }
});

test("without a collector's address no SDK is loaded, and nothing of a trace is stored", async () => {
  const system = await systemForTest({}, { worker: false });
  const serve = await startWeb(system, "serve", {});
  const email = uniqueEmail();
  await serve.post("", { email });
  await system.mailTo(email);
  expect(await serve.stop()).toMatchObject({ code: 0, stderr: "" });
  expect(await system.sql("select traceparent from postproof.email_outbox")).toEqual([{ traceparent: null }]);
});

test("a request that is not sampled leaves no span, in the worker either", async () => {
  const collector = await startCollector();
  const system = await systemForTest({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url }, { worker: false });
  const worker = startCommand(["worker"], system.environment);
  const [left, kept] = [uniqueEmail(), uniqueEmail()];
  await system.request(left, {}, await system.addRuntime({ OTEL_TRACES_SAMPLER_ARG: "0" }));
  await system.request(kept);
  await Promise.all([system.mailTo(left), system.mailTo(kept)]);
  await worker.stop();
  expect(collector.spans().filter((span) => span.name === "deliver mail")).toHaveLength(1);
});

test("a dead collector stops neither the mail nor a clean exit, and is logged", async () => {
  const system = await systemForTest({}, { worker: false });
  const OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${await freePort()}`;
  const worker = startCommand(["worker"], { ...system.environment, OTEL_EXPORTER_OTLP_ENDPOINT });
  const email = uniqueEmail();
  await system.request(email);
  await system.mailTo(email);
  expect(await worker.stop()).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("exporting traces failed"),
  });
});
