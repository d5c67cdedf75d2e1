import { _, user } from "./boot.js";

/** The refusals that people meet in ordinary work. */
const REFUSALS = {
  "The name or the password is wrong.": () => _("The name or the password is wrong."),
  "Too many attempts.": () => _("Too many attempts. Try again in a few minutes."),
  "This answer was changed elsewhere": () => _("This answer was changed elsewhere in the meantime. Reload to see it; yours was not saved."),
  "Sign in, or send a token": () => _("You have been signed out. Reload the page to sign in; your work is kept."),
  "documents are unreviewed. Finish them": () => _("Some documents are unreviewed. Finish them, or leave them to the detectors and the model."),
};
const translated = (message) => Object.entries(REFUSALS).find(([words]) => message.includes(words))?.[1]() ?? message;

/** Call the API. A File is sent as it is, any other body as JSON. Failures throw with the server's message. */
export async function api(method, path, { query = {}, body } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== "" && value != null));
  const isJson = body !== undefined && !(body instanceof File);
  let response;
  try {
    response = await fetch(`/api/${path}${search.size ? `?${search}` : ""}`, {
      method,
      headers: { "X-CSRF-Token": user?.csrf ?? "", ...(isJson && { "Content-Type": "application/json" }) },
      body: isJson ? JSON.stringify(body) : body,
    });
  } catch {
    throw new Error(_("The server cannot be reached. Your work is kept in this browser; try again."));
  }
  const reply = await response.json().catch(() => null);
  if (!response.ok) throw Object.assign(new Error(translated(reply?.detail ?? response.statusText)), { status: response.status });
  return reply;
}
