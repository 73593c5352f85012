import { AppsPage } from "../_ui/apps/apps.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "Apps" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <AppsPage />
    </StaffPage>
  );
}
