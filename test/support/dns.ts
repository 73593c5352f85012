import dns2 from "dns2";
import { onTestFinished } from "vitest";

const { Packet } = dns2;

/** A DNS server on loopback, with these TXT records by name. A name whose value is `null` fails. Gives its address. */
export async function startDns(zone) {
  const server = dns2.createServer({
    udp: true,
    handle(request, send) {
      const response = Packet.createResponseFromRequest(request);
      const [{ name }] = request.questions;
      const records = zone[name.toLowerCase()];
      if (!records) response.header.rcode = records === null ? Packet.RCODE.SERVFAIL : Packet.RCODE.NXDOMAIN;
      for (const text of records ?? []) {
        // A long record comes in pieces.
        const data = text.match(/.{1,100}/g);
        response.answers.push({ name, type: Packet.TYPE.TXT, class: Packet.CLASS.IN, ttl: 0, data });
      }
      send(response);
    },
  });
  const { udp } = await server.listen({ udp: { port: 0, address: "127.0.0.1" } });
  onTestFinished(() => server.close());
  return `127.0.0.1:${udp.port}`;
}

export const SOUND_ZONE = {
  "acme.example": ["site-verification=1", "v=spf1 include:spf.provider.example ~all"],
  "spf.provider.example": ["v=spf1 ip4:192.0.2.0/24 ip6:2001:db8::/32 -all"],
  "_dmarc.acme.example": ["v=DMARC1; p=reject; sp=quarantine"],
};
