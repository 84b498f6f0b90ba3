import { find, findAll, request, savedName, warn, words } from "./common.js";

const { id, person } = find("article").dataset;

for (const button of findAll("[data-label]")) {
  button.addEventListener("click", async () => {
    const { label } = button.dataset;
    const by = savedName() || person;
    try {
      await (label ? request("/api/labels", { id, label, by }) : request("/api/undo", { id, by }));
      location.reload();
    } catch (error) {
      warn(words.not_saved, error.message);
    }
  });
}
