// Answers wait in this browser until the server has them, through a lost connection, a reload or a restart.

import { api } from "./api.js";
import { project, user } from "./boot.js";
import { toast } from "./dom.js";

const PREFIX = `fusen-outbox:${project?.id}:${user?.name}:`;
const RETRY_MILLISECONDS = 2000;

/** No reply, or one that says the server cannot save just now. Sending an answer twice stores it once. */
const willPass = (error) => !error.status || error.status >= 500;
const isSignedOut = (error) => error.status === 401 || error.status === 403;

const pause = () => new Promise((resolve) => {
  const end = () => resolve(removeEventListener("online", end));
  addEventListener("online", end);
  setTimeout(end, RETRY_MILLISECONDS);
});

async function deliver(key, { path, body }, waiting) {
  for (;;) {
    try {
      const reply = await api("POST", path, { body });
      localStorage.removeItem(key);
      return reply;
    } catch (error) {
      if (!willPass(error)) {
        if (!isSignedOut(error)) localStorage.removeItem(key);
        throw error;
      }
      waiting(error);
      await pause();
    }
  }
}

/** Resolves once the server has the answer; `waiting` is called after each try that it did not. */
export function send(path, body, waiting) {
  const key = PREFIX + body.id;
  try {
    localStorage.setItem(key, JSON.stringify({ path, body }));
  } catch {
    // Storage is full or switched off: the answer then waits until the page is left.
  }
  return deliver(key, { path, body }, waiting);
}

async function sendLeftovers() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))) {
    const left = JSON.parse(localStorage.getItem(key));
    if (left) await deliver(key, left, () => {}).catch((error) => toast(`${left.body.id}: ${error.message}`));
  }
}

/** What an earlier page could not send goes first. */
export const emptied = sendLeftovers();
