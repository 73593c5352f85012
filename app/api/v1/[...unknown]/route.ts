import { endpoint } from "../../../../lib/http/endpoint.ts";
import { problemReply } from "../../../../lib/http/reply.ts";

const unknownPath = endpoint({ auth: "optional" }, async () =>
  problemReply("not_found", { detail: "The API has no such path" }),
);

export {
  unknownPath as DELETE,
  unknownPath as GET,
  unknownPath as PATCH,
  unknownPath as POST,
  unknownPath as PUT,
};
