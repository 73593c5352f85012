import { AuditLog } from "../_ui/manage/audit.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "Audit log" };

export default function Page() {
  return (
    <StaffPage needs="admin">
      <AuditLog />
    </StaffPage>
  );
}
