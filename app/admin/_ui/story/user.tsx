import type { UserView } from "../../../../lib/history/users.ts";
import { Card, Facts, Moment, searchPath, To } from "../components/basics.tsx";
import { useShowsApps } from "../shell.tsx";

const SOURCES = {
  proven: "proven by a link or code",
  imported: "imported: the host app vouches for it",
};

type Props = { of: UserView & { app?: string; has_this_address?: boolean }; attemptId?: string };

/** The address that stands for a user now, which need not be that of the story. */
export function User({ of: user, attemptId }: Props) {
  const showsApps = useShowsApps();
  const userId = <bdi>{user.user_id}</bdi>;
  const relation = attemptId ? `, which is ${user.has_this_address ? "this one" : "another"}` : "";
  return (
    <Card title="User">
      <Facts
        of={{
          App: showsApps && user.app,
          "User ID": attemptId ? <To href={searchPath(`user:${attemptId}`)}>{userId}</To> : userId,
          "Address now": user.masked_email ? user.masked_email + relation : "none verified",
          Source: user.source && SOURCES[user.source],
          "Verified at": user.verified_at && <Moment at={user.verified_at} />,
          "Imported at": user.imported_at && <Moment at={user.imported_at} />,
        }}
      />
    </Card>
  );
}
