import { CALLS } from "../../../../../lib/contract/calls.ts";
import { parseJson } from "../../../../../lib/http/body.ts";
import { faultReply, fieldErrorsOf, invalidInput, ok, problemReply } from "../../../../../lib/http/reply.ts";
import { route } from "../../../../../lib/http/route.ts";

const CAUSES = {
  bad_signature: "The signature or password is missing or wrong",
  stale: "The signature's time is too far from now",
  foreign: "It is not from a configured SNS topic",
  token_reused: "The signature's token has come before, with another event",
};

export const POST = route(
  CALLS.receiveProviderEvents,
  async ({ runtime, request: { headers }, caller }, { params, bytes }) => {
    const readJson = () => parseJson(bytes);
    const received = await runtime.operations.receiveReports(
      params.provider,
      { headers, bytes, readJson },
      caller,
    );
    if (!("refused" in received)) return ok(received);
    switch (received.refused) {
      case "provider_off":
        return problemReply("not_found", { detail: "No such provider has its secret set" });
      case "provider_unreachable":
        return faultReply("unavailable");
      case "malformed":
        return readJson() === undefined
          ? problemReply("invalid_json")
          : invalidInput(fieldErrorsOf(received.error));
      default:
        return problemReply("invalid_signature", { detail: CAUSES[received.refused] });
    }
  },
);
