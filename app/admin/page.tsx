import { Activity } from "./_ui/activity/activity.tsx";
import { StaffPage } from "./_ui/staff-page.tsx";

export const metadata = { title: "Activity · Postproof" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <Activity />
    </StaffPage>
  );
}
