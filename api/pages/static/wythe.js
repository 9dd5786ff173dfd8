// What every page gains from a script. Each works without it, with a little more reloading.

const FROM_SCRIPT = { "Wythe-Script": "1" };
const LIVE_MS = 1000;
const LEAVING_MS = 5000;
const TOAST_MS = 10000;
const LOCAL_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function localiseTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.textContent = LOCAL_TIME.format(new Date(time.dateTime));
  }
}

function showProblem(form, words) {
  const problem = Object.assign(document.createElement("p"), {
    id: "problem",
    className: "note bad",
    role: "alert",
    textContent: words,
  });
  if (form.matches(".inline")) document.querySelector("main").prepend(problem);
  else form.prepend(problem);
  problem.scrollIntoView({ block: "nearest" });
}

function open(path) {
  const target = new URL(path, location.href);
  const isHere = target.pathname === location.pathname && target.search === location.search;
  if (!isHere) return location.assign(target);
  history.replaceState(null, "", target);
  location.reload();
}

// A form that is refused stays as it was filled in, files included.
async function send(form, button) {
  const fields = new FormData(form, button);
  const isUpload = form.enctype === "multipart/form-data";
  const action = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = isUpload ? fields : new URLSearchParams(fields);
  document.getElementById("problem")?.remove();
  form.ariaBusy = "true";
  try {
    const reply = await fetch(action, { method: "POST", body, headers: FROM_SCRIPT });
    if (reply.ok) return open(reply.headers.get("Wythe-Location"));
    showProblem(form, (await reply.json()).error.message);
  } catch {
    showProblem(form, "Wythe did not answer, or the file is too large. Try again.");
  }
  form.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  send(form, event.submitter);
});

addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("form[aria-busy]")) form.ariaBusy = null;
});

let leftAt = 0; // a download also looks like leaving, so this wears off
addEventListener("beforeunload", () => (leftAt = Date.now()));

// A part marked data-live is fetched anew until it loses the mark. Then the whole page is.
async function refresh() {
  const parts = document.querySelectorAll("[data-live]");
  if (!parts.length) return;
  const reply = document.hidden ? null : await fetch(location.href, { headers: FROM_SCRIPT }).catch(() => null);
  const html = await reply?.text().catch(() => null);
  // A reload would cut off a form or a link that is on its way.
  const isLeaving = Date.now() - leftAt < LEAVING_MS || document.querySelector("form[aria-busy]");
  if (html && reply.status < 500 && !isLeaving) {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      if (!fresh?.hasAttribute("data-live")) return location.reload();
      localiseTimes(fresh);
      if (!part.querySelector(":focus-visible, :active")) part.replaceWith(fresh);
    }
  }
  setTimeout(refresh, LIVE_MS);
}

localiseTimes(document);
setTimeout(refresh, LIVE_MS);
setTimeout(() => document.querySelector(".toast")?.remove(), TOAST_MS);
