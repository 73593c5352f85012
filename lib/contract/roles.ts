/** Each role may do all that those before it may. */
export const ROLES = ["viewer", "support", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const mayActAs = (held: Role, needed: Role) => ROLES.indexOf(held) >= ROLES.indexOf(needed);

/** `apps` is null for one who is not limited to some. */
export const describeAccess = ({ role, apps }: { role: Role; apps: readonly string[] | null }) =>
  apps ? `${role} for ${apps.join(", ") || "no app"}` : role;
