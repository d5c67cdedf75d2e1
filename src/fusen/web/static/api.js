import { _ } from "./boot.js";

/** Call the API. A File is sent as it is, any other body as JSON. Failures throw with the server's message. */
export async function api(method, path, { query = {}, body } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== "" && value != null));
  const isJson = body !== undefined && !(body instanceof File);
  let response;
  try {
    response = await fetch(`/api/${path}${search.size ? `?${search}` : ""}`, {
      method,
      headers: isJson ? { "Content-Type": "application/json" } : {},
      body: isJson ? JSON.stringify(body) : body,
    });
  } catch {
    throw new Error(_("The server cannot be reached. Your work is kept in this browser; try again."));
  }
  const reply = await response.json().catch(() => null);
  if (!response.ok) throw Object.assign(new Error(reply?.detail ?? response.statusText), { status: response.status });
  return reply;
}
