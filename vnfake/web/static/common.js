// What the pages share: their words, the server, the alert line and the person's name.

export const words = JSON.parse(document.body.dataset.words);
export const find = (selector) => document.querySelector(selector);
export const findAll = (selector) => [...document.querySelectorAll(selector)];

/** GET, or with a body POST. Throws the server's explanation if it refuses. */
export async function request(path, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => {
    throw new Error(words.offline);
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? response.statusText);
}

/** Show a problem; with no arguments, clear it. */
export function warn(sentence = "", detail = "") {
  find("#alert").hidden = !sentence;
  find("#alert strong").textContent = sentence;
  find("#alert span").textContent = detail;
}

export const savedName = () => localStorage.getItem("vnfake-person");
export const saveName = (name) => localStorage.setItem("vnfake-person", name);
