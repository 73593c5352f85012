import { useState } from "react";
import type { StaffRow } from "../../../../lib/admin/staff/staff.ts";
import { Choice, type Values } from "../components/forms.tsx";
import { useMe } from "../shell.tsx";

const ROLE_NAMES = {
  viewer: "viewer: reads",
  support: "support: also resends, cancels and resets",
  admin: "admin: also manages staff and keys",
};

function Apps({ held }: { held: string[] | null }) {
  const me = useMe();
  const [hasAll, setHasAll] = useState(!held && !me.is_limited);
  return (
    <fieldset>
      <legend>Apps</legend>
      <input type="hidden" name="limit" value={hasAll ? "none" : "some"} />
      {!me.is_limited && (
        <label className="toggle">
          <input type="checkbox" checked={hasAll} onChange={() => setHasAll(!hasAll)} />
          All apps, including future ones
        </label>
      )}
      {!hasAll &&
        me.apps.map((app) => (
          <label key={app} className="toggle">
            <input type="checkbox" name={`app:${app}`} defaultChecked={held?.includes(app)} />
            {app}
          </label>
        ))}
    </fieldset>
  );
}

/** The apps are asked for only where there is a choice, or a limit to lift. */
export function AccessFields({ person }: { person?: Pick<StaffRow, "role" | "apps"> }) {
  const me = useMe();
  const canLift = Boolean(person?.apps) && !me.is_limited;
  return (
    <>
      <Choice label="Role" name="role" options={ROLE_NAMES} defaultValue={person?.role} />
      {(me.apps.length > 1 || canLift) && <Apps held={person?.apps ?? null} />}
    </>
  );
}

export function accessOf({ role, limit, ...values }: Values) {
  const ticked = Object.keys(values).flatMap((name) => name.split("app:").slice(1));
  return { role, limit_to: limit && (limit === "none" ? null : ticked) };
}
