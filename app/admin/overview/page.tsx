import { StaffPage } from "../_ui/staff-page.tsx";
import { OverviewPage } from "../_ui/watch/overview.tsx";

export const metadata = { title: "Overview" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <OverviewPage />
    </StaffPage>
  );
}
