import { hostApp } from "./callers.ts";

/** Settings for a second app. */
export const BLOG = { POSTPROOF_APPS: "blog", BLOG__MAIL_FROM: "Oak Blog <hello@blog.example>" };

/** What makes one of a system's calls the blog's. */
export const asBlog = (more = {}) => ({ caller: hostApp({ app: "blog" }), ...more });
