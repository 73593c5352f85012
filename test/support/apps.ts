import { hostApp } from "./callers.ts";

/** Settings for a second app. */
export const BLOG = { POSTPROOF_APPS: "blog", BLOG__MAIL_FROM: "Oak Blog <hello@blog.example>" };

/** For a process that does not know the second app. */
export const withoutBlog = (settings) =>
  Object.fromEntries(
    Object.keys(settings).flatMap((name) => (/^(BLOG__|POSTPROOF_APPS$)/.test(name) ? [[name, ""]] : [])),
  );

/** What makes one of a system's calls the blog's. */
export const asBlog = (more = {}) => ({ caller: hostApp({ app: "blog" }), ...more });
