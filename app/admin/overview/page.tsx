import { OverviewPage } from "../_ui/dashboards/overview.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "Overview" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <OverviewPage />
    </StaffPage>
  );
}
