/** An SQL table with a row for each window of each budget. */
export const WINDOWS = "(select subject, w.* from postproof.budgets, unnest(windows) w) windows";

/** A statement that gives the windows that meet `where` these values, which are SQL over their fields. */
export const updateWindows = ({ used = "used", resetsAt = "w.resets_at" }, where = "true") => `
  update postproof.budgets set windows = array(
    select case when ${where} then row(${resetsAt}, kind, seconds, ${used})::postproof.budget_window else w end
    from unnest(windows) w)`;

/** A statement that adds the row of the subject `$1`, with one window that begins now. */
export const insertBudget = (kind, seconds, used) => `
  insert into postproof.budgets (subject, family, windows, resets_at)
  select $1, '${kind}', array[row(ends_at, '${kind}', ${seconds}, ${used})::postproof.budget_window], ends_at
  from (select now() + interval '${seconds} seconds' as ends_at) w`;
