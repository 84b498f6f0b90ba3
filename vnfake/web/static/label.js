import { find, findAll, request, saveName, savedName, warn, words } from "./common.js";

// No vowel is among them, or a Telex keyboard would turn the next F, R or S into a tone mark.
const KEYS = { f: "fake", r: "real", s: "skip", z: "undo", enter: "retrain" };
const MOST_SKIPPED = 200; // they travel in the address

const cards = findAll("article[data-id]");
const person = find("#person");
const steps = []; // what was done with each card so far
let busy = false;

const actions = {
  fake: () => answer("fake"),
  real: () => answer("real"),

  skip() {
    if (cards[steps.length]) steps.push({ kind: "skipped" });
  },

  async undo() {
    const last = steps.at(-1);
    if (last?.by) await request("/api/undo", { id: last.id, by: last.by });
    steps.pop();
  },

  async retrain() {
    const buttons = findAll("[data-do=retrain]");
    const captions = buttons.map((button) => [...button.childNodes]);
    buttons.forEach((button) => button.replaceChildren(words.training));
    try {
      let training = await (await request("/api/train", {})).json();
      while (training.running) {
        await new Promise((wake) => setTimeout(wake, 300));
        ({ training } = await (await request("/api/status")).json());
      }
      if (training.error) throw new Error(training.error);
    } finally {
      buttons.forEach((button, n) => button.replaceChildren(...captions[n]));
    }
    await actions.next();
  },

  next() {
    const before = new URLSearchParams(location.search).getAll("skip");
    const now = cards.filter((_, n) => steps[n]?.kind === "skipped").map((card) => card.dataset.id);
    const skipped = [...before, ...now].slice(-MOST_SKIPPED).map((id) => ["skip", id]);
    location.assign(`/label?${new URLSearchParams(skipped)}`);
    return new Promise(() => {}); // stay busy until the new round arrives
  },
};

async function answer(label) {
  const card = cards[steps.length];
  if (!card) return;
  const body = { id: card.dataset.id, label, by: person.value };
  steps.push({ kind: label, ...(await (await request("/api/labels", body)).json()) });
}

/** One action at a time, so that an answer always belongs to the article on the screen. */
async function act(name) {
  if (busy) return;
  busy = true;
  warn();
  draw();
  try {
    await actions[name]();
    scrollTo(0, Math.min(scrollY, find("#round").offsetTop - 16));
  } catch (error) {
    warn(name === "retrain" ? words.train_failed : words.not_saved, error.message);
  }
  busy = false;
  draw();
  drawStatus().catch(() => {}); // the next action reports a server that has gone
}

function draw() {
  const place = steps.length;
  const over = place === cards.length;
  cards.forEach((card, n) => (card.hidden = n !== place));
  find("#end").hidden = !over;
  findAll(".steps li").forEach((step, n) => {
    step.className = steps[n]?.kind ?? (n === place ? "current" : "");
  });
  const idle = { fake: over, real: over, skip: over, undo: !place };
  for (const button of findAll("[data-do]")) button.disabled = busy || idle[button.dataset.do];
}

async function drawStatus() {
  const place = steps.length;
  const status = await (await request("/api/status")).json();
  if (place !== steps.length) return; // a newer request is on its way
  for (const kind of ["fake", "real"]) {
    const count = status.corpus[kind].toLocaleString(document.documentElement.lang);
    find(`#count-${kind}`).textContent = count;
  }
  const state = !status.run ? "none" : status.labels_changed ? "due" : "current";
  for (const line of findAll("[data-model]")) line.hidden = line.dataset.model !== state;
}

function onKey(event) {
  if (event.target === person) return event.key === "Enter" && person.blur();
  const name = KEYS[event.key.toLowerCase()];
  const held = event.repeat || event.ctrlKey || event.metaKey || event.altKey;
  const pressesControl = name === "retrain" && event.target.closest("a, button:enabled");
  if (name && !held && !pressesControl) act(name);
}

if (person) {
  person.value = savedName() ?? person.value;
  person.addEventListener("input", () => saveName(person.value));
  addEventListener("keydown", onKey);
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  for (const button of findAll("[data-do]")) {
    button.addEventListener("click", (event) => {
      if (event.detail) button.blur(); // else Enter would press it again
      act(button.dataset.do);
    });
  }
  draw();
}
