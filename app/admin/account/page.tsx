import { AccountPage } from "../_ui/access/account.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "Account" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <AccountPage />
    </StaffPage>
  );
}
