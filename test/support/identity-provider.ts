import { OAuth2Server } from "oauth2-mock-server";

/** A stand-in for an OpenID Connect provider. `says` sets what its next ID tokens and /userinfo hold. */
export async function startIdentityProvider() {
  const server = new OAuth2Server();
  await server.issuer.keys.generate("RS256");
  await server.start(0, "127.0.0.1");
  server.issuer.url = `http://127.0.0.1:${server.address().port}`;
  let said = { idToken: {}, userinfo: {} };
  server.service.on("beforeTokenSigning", ({ payload }) => Object.assign(payload, said.idToken));
  server.service.on("beforeUserinfo", (response) => {
    response.body = said.userinfo;
  });
  return {
    service: server.service,
    stop: () => server.stop(),
    settings: {
      POSTPROOF_OIDC_ISSUER: `${server.issuer.url}/`,
      POSTPROOF_OIDC_CLIENT_ID: "postproof",
      POSTPROOF_OIDC_CLIENT_SECRET: "for the stand-in",
    },
    says(sub, idToken, userinfo = {}) {
      said = { idToken: { sub, ...idToken }, userinfo: { sub, ...userinfo } };
    },
  };
}
