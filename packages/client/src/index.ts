export { type Client, createClient, type MailOptions } from "./client.ts";
export { PostproofConnectionError, PostproofError, WebhookError } from "./errors.ts";
export type { CallOptions, ClientOptions } from "./transport.ts";
export type * from "./types.ts";
export { verifyWebhook } from "./webhook.ts";
