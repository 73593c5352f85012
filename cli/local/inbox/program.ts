import type { Service } from "../service.ts";

/** A kind of inbox. It takes mail by SMTP, keeps it in `folder`, and serves pages and Mailpit's API on `httpPort`. */
export type InboxProgram = {
  name: string;
  start(
    folder: string,
    httpPort: number,
  ): Promise<Pick<Service, "stop"> & Partial<Service> & { smtpUrl: string }>;
};
