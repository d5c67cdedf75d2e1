// Long work that the trainer does.

import { api } from "./api.js";
import { guarded, toast } from "./dom.js";

/** Let a button start a job, and call `show` with its outcome now, while it runs and when it ends. */
export function followJob(job, button, show) {
  let started = false;
  const check = guarded(async () => {
    const outcome = await api("GET", `jobs/${job}`);
    Object.assign(button, { disabled: outcome.waiting, ariaBusy: String(outcome.waiting) });
    if (outcome.waiting) setTimeout(check, 1500);
    else if (started && outcome.error) toast(outcome.error);
    await show(outcome);
  });
  button.addEventListener("click", guarded(async () => {
    await api("POST", `jobs/${job}`);
    started = true;
    await check();
  }));
  check();
}
