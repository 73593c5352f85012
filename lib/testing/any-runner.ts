// `postproof/kit`: all of `postproof/testing` that needs no Playwright.
export type { MailMatch } from "./any-mail.ts";
export { type Break, ChainError } from "./chain-error.ts";
export type { KitOptions } from "./connection.ts";
export type { Mail } from "./delivery.ts";
export type { Fault, Outage } from "./faults.ts";
export type { Target } from "./history.ts";
export { type Inbox, type InboxMail, openInbox } from "./inbox.ts";
export { createKit, type Kit } from "./kit.ts";
export type { AppOptions, StackOptions, StackVariables } from "./stack-process.ts";
export { type Stack, startPostproof } from "./start-postproof.ts";
