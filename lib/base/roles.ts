/** Each role may do all that those before it may. */
export const ROLES = ["viewer", "support", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const mayActAs = (held: Role, needed: Role) => ROLES.indexOf(held) >= ROLES.indexOf(needed);

export const MIN_PASSWORD_LENGTH = 12;
export const MAX_PASSWORD_LENGTH = 128;

export const AUDIT_ACTIONS = [
  "search",
  "export",
  "attempt.view",
  "verification.resend",
  "verification.cancel",
  "budgets.reset",
  "suppression.lift",
  "webhook.resend",
  "staff.sign_in",
  "staff.add",
  "staff.change_role",
  "staff.reset",
  "staff.set_password",
  "staff.enable_totp",
  "staff.disable_totp",
  "staff.remove",
  "key.create",
  "key.revoke",
] as const;
export type AuditAction = (typeof AUDIT_ACTIONS)[number];
