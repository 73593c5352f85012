// One test file, so that all the suites share one Postproof and the two apps of apps.ts.
import "./options.ts";
import "./sign-up.ts";
import "./sign-up-without-session.ts";
import "./change.ts";
import "./reverification.ts";
import "./guards.ts";
import "./outbox.ts";
