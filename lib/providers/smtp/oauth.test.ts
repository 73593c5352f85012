import { OAuth2Server } from "oauth2-mock-server";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startRelay } from "../../../cli/local/relay.ts";
import { held, transportForTest } from "../../../test/support/transport.ts";

/** A relay that takes only the token endpoint's newest token, and refuses as Google does. */
async function signingIn(settings) {
  const endpoint = new OAuth2Server();
  await endpoint.issuer.keys.generate("ES256");
  await endpoint.start(0, "127.0.0.1");
  onTestFinished(() => endpoint.stop());
  const state = { grants: [], valid: undefined, refusal: undefined, failedSignIns: 0 };
  endpoint.service.on("beforeResponse", (response, request) => {
    const number = state.grants.push({ ...request.body });
    if (state.refusal) return Object.assign(response, { statusCode: 400, body: state.refusal });
    state.valid = `access-${number}`;
    Object.assign(response.body, { access_token: state.valid, refresh_token: `refresh-${number}` });
  });
  function onAuth({ username, accessToken }, _session, done) {
    if (username === "verify@acme.example" && accessToken === state.valid)
      return done(null, { user: username });
    state.failedSignIns++;
    done(null, { data: { status: "401", schemes: "bearer" } });
  }
  const relay = held(await startRelay(() => {}, { authMethods: ["PLAIN", "XOAUTH2"], onAuth }));
  const { send } = transportForTest({
    SMTP_URL: relay.url,
    SMTP_USER: "verify@acme.example",
    POSTPROOF_SMTP_OAUTH_TOKEN_URL: `http://127.0.0.1:${endpoint.address().port}/token`,
    POSTPROOF_SMTP_OAUTH_CLIENT_ID: "postproof",
    POSTPROOF_SMTP_OAUTH_CLIENT_SECRET: "the~client+secret",
    ...settings,
  });
  function sendOnNewSession() {
    relay.dropConnections();
    return send();
  }
  return { state, send: sendOnNewSession };
}

afterEach(() => vi.useRealTimers());

test("a token is kept while it lives, and renewed when it is old or revoked", async () => {
  const { state, send } = await signingIn({ POSTPROOF_SMTP_OAUTH_REFRESH_TOKEN: "refresh-0" });
  const outcomes = [await send(), await send()];
  expect(state.grants).toEqual([
    {
      grant_type: "refresh_token",
      refresh_token: "refresh-0",
      client_id: "postproof",
      client_secret: "the~client+secret",
    },
  ]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3500_000 });
  outcomes.push(await send());
  expect(state.failedSignIns).toBe(0);
  state.valid = undefined;
  outcomes.push(await send());
  expect(outcomes.map(({ kind }) => kind)).toEqual(["sent", "sent", "sent", "sent"]);
  expect(state.grants.map((grant) => grant.refresh_token)).toEqual(["refresh-0", "refresh-1", "refresh-2"]);
});

test("without a refresh token it signs in as an application of Microsoft 365", async () => {
  const { state, send } = await signingIn({});
  expect(await send()).toMatchObject({ kind: "sent" });
  expect(state.grants).toMatchObject([
    { grant_type: "client_credentials", scope: "https://outlook.office365.com/.default" },
  ]);
});

test("a refused grant is a refused sign-in that names its cause and no secret", async () => {
  const { state, send } = await signingIn({ POSTPROOF_SMTP_OAUTH_REFRESH_TOKEN: "refresh-0" });
  state.refusal = { error: "invalid_grant", error_description: "refresh-0 has expired" };
  expect(await send()).toEqual({
    kind: "retry",
    reason: "relay_auth",
    detail: "The OAuth token endpoint gave no token: HTTP 400 invalid_grant *** has expired",
  });
});

test("a fresh token that the relay refuses is tried once", async () => {
  const { state, send } = await signingIn({ SMTP_USER: "other@acme.example" });
  expect(await send()).toMatchObject({ reason: "relay_auth" });
  expect(state.failedSignIns).toBe(1);
});
