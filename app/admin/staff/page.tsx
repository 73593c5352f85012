import { StaffList } from "../_ui/manage/staff.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "Staff" };

export default function Page() {
  return (
    <StaffPage needs="admin">
      <StaffList />
    </StaffPage>
  );
}
