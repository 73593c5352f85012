import ours from "../../next.config.ts";

// `next start` serves an ordinary build.
export default { ...ours, output: undefined };
