// The review queue by keyboard, and ticking many types at once.

const PLACE = "wythe-review-row";
const NO_KEYS = "wythe-review-no-keys";
const queue = document.getElementById("queue");
const rows = [...document.querySelectorAll(".queue tbody tr")];
const ticks = [...document.querySelectorAll('[name="ticked"]')];
const all = document.getElementById("tick-all");
const useKeys = document.getElementById("use-keys");

function countTicks() {
  const count = ticks.filter((tick) => tick.checked).length;
  all.checked = count === ticks.length;
  all.indeterminate = count > 0 && !all.checked;
  document.getElementById("ticked").textContent = count ? `${count} ticked` : "Tick all";
  for (const button of queue.querySelectorAll(".bulk button")) button.disabled = !count;
  return count;
}

function askFor(name, row) {
  if (!countTicks()) row?.querySelector('[name="ticked"]').click();
  queue.elements[name].focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox])")) {
    if (event.key === "Enter" && event.target.closest(".bulk")) event.target.nextElementSibling.click();
    if (event.key === "Escape") event.target.blur();
    return;
  }
  const row = event.target.closest(".queue tbody tr");
  const at = rows.indexOf(row);
  const key = event.key.toLowerCase();
  const press = () => row?.querySelector(`[data-key="${key}"]`);
  const act = {
    j: () => rows[Math.min(at + 1, rows.length - 1)].focus(),
    k: () => rows[Math.max(at - 1, 0)].focus(),
    x: () => row?.querySelector('[name="ticked"]').click(),
    c: () => askFor("code", row),
    e: () => askFor("reason", row),
    a: () => (countTicks() ? document.getElementById("accept-ticked") : press())?.click(),
    r: () => press()?.click(),
    o: () => press()?.click(),
    u: () => (press() ?? document.getElementById("undo-last"))?.click(),
  }[key];
  // A key that is held down moves, but never decides one type after another.
  if (!act || !useKeys.checked || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  act();
}

if (all) {
  all.parentElement.hidden = document.querySelector(".keys").hidden = false;
  useKeys.checked = !localStorage.getItem(NO_KEYS);
  useKeys.addEventListener("change", () => localStorage.setItem(NO_KEYS, useKeys.checked ? "" : "1"));
  // Browsers restore ticks by position on a reload, and the rows have moved by then.
  queue.setAttribute("autocomplete", "off");
  queue.reset();
  all.addEventListener("input", () => ticks.forEach((tick) => (tick.checked = all.checked)));
  queue.addEventListener("change", countTicks);
  document.addEventListener("keydown", onKey);
  countTicks();

  // After a decision the next type stands where the decided one stood.
  queue.addEventListener("submit", (event) => {
    const row = event.submitter?.closest("tr") ?? queue.querySelector("tbody tr:has(:checked)");
    sessionStorage.setItem(PLACE, rows.indexOf(row));
  });
  const place = sessionStorage.getItem(PLACE);
  sessionStorage.removeItem(PLACE);
  if (place) rows[Math.min(Number(place), rows.length - 1)]?.focus();
}
