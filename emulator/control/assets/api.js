// The control API, and the token that a server beyond loopback asks for.

const TOKEN_KEY = "drypool-token";

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {(token: string) => void} */
export const keepToken = (token) => sessionStorage.setItem(TOKEN_KEY, token);

export const hasToken = () => sessionStorage.getItem(TOKEN_KEY) !== null;

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
export async function request(method, path, body) {
  const headers = new Headers(body ? { "Content-Type": "application/json" } : {});
  // A header cannot carry other characters, and no token has them.
  if (hasToken()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(TOKEN_KEY)?.replace(/[^ -~]/g, "?")}`);

  const response = await fetch(`/_drypool/${path}`, { method, headers, body: body ? JSON.stringify(body) : null });
  const text = await response.text();
  const answer = text ? JSON.parse(text) : null;
  if (!response.ok) throw new Refusal(response.status, answer?.error?.message ?? response.statusText);
  return answer;
}

/** @type {(path: string, query?: Record<string, string>) => Promise<any>} */
export const get = (path, query) => request("GET", query ? `${path}?${new URLSearchParams(query)}` : path);
