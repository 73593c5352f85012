import type { RouteReason } from "../../contract/route-reasons.ts";
import type { WordingName } from "./diagnosis-of.ts";

/** For each reason to rest: the diagnosis of the mail that it holds up, and the cause in a few words. */
export const RESTS: Record<RouteReason, { wording: WordingName; cause: string }> = {
  relay_unreachable: { wording: "relay_down", cause: "it cannot be reached" },
  relay_error: { wording: "relay_down", cause: "it answers with an error" },
  connection_lost: { wording: "relay_down", cause: "it breaks off the connection" },
  no_reply: { wording: "relay_down", cause: "it does not say whether it took our mail" },
  relay_tls: { wording: "relay_tls", cause: "there is no secure connection" },
  relay_greeting: { wording: "relay_refuses_greeting", cause: "it refuses our greeting" },
  relay_auth: { wording: "relay_refuses_password", cause: "it refuses our sign-in" },
  sender_refused: { wording: "relay_refuses_sender", cause: "it refuses our sender" },
  relay_denied: { wording: "relay_refuses_relaying", cause: "it will not relay for us" },
  relay_quota: { wording: "relay_quota_spent", cause: "our quota is spent" },
  relay_rate: { wording: "relay_limits_rate", cause: "it limits our rate" },
  relay_account: { wording: "relay_refuses_account", cause: "it refuses our account" },
  refusal_unclear: { wording: "relay_refuses_all", cause: "it refuses one mail after another" },
};
