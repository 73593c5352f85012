// Compiled against @postproof/client alone. The expected error shows that its types are real.
import { createClient } from "@postproof/client";

// @ts-expect-error
createClient({ url: "https://verify.example.test" }).request({ email: "jo@example.test", userID: 7 });
