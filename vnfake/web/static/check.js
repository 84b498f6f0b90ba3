import { find, request, warn, words } from "./common.js";

const [form, text, button, result] = ["form", "#text", "form button", "#result"].map(find);

function show(html) {
  find("#ask").hidden = Boolean(html);
  result.hidden = !html;
  result.innerHTML = html ?? ""; // drawn and escaped by the server
  (html ? result : text).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function check() {
  const typed = text.value.trim();
  if (!typed || button.disabled) return;
  if (typed.length > text.dataset.most) return warn(words.too_long);
  const isLink = /^https?:\/\/\S+$/i.test(typed);
  const caption = button.textContent;
  button.disabled = true;
  button.textContent = words.checking;
  warn();
  try {
    const path = `/result?lang=${document.documentElement.lang}`;
    const html = await (await request(path, isLink ? { url: typed } : { text: typed })).text();
    history.pushState(html, ""); // Back returns to the form, or from a neighbour to this result
    show(html);
  } catch (error) {
    warn(isLink ? words.fetch_failed : words.check_failed, error.message);
  } finally {
    button.disabled = false;
    button.textContent = caption;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) check();
});
result.addEventListener("click", (event) => {
  if (event.target.id === "again") history.back();
});
addEventListener("popstate", (event) => show(event.state));
if (history.state) show(history.state);

// Changing the language keeps the text, and any result.
find(".languages").addEventListener("click", (event) => {
  const draft = JSON.stringify([text.value, !result.hidden]);
  if (event.target.href) sessionStorage.setItem("vnfake-draft", draft);
});
const [draft, wasChecked] = JSON.parse(sessionStorage.getItem("vnfake-draft")) ?? [];
sessionStorage.removeItem("vnfake-draft");
if (draft) text.value = draft;
if (wasChecked) check();
