// Moving and zooming a floor plan, and showing a clicked wall beside it.

const DRAG_PX = 4;
const REACH_PX = [0, 3, 6, 9]; // a wall may be thinner than anyone can aim

async function show(link) {
  document.querySelector(".plan .chosen")?.classList.remove("chosen");
  link.classList.add("chosen");
  const href = link.getAttribute("href");
  const panel = document.getElementById("wall");
  const reply = panel && (await fetch(href, { headers: { "Wythe-Script": "1" } }).catch(() => null));
  if (!reply?.ok) return location.assign(href);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!link.matches(".chosen")) return;
  panel.replaceChildren(...page.getElementById("wall").childNodes);
  panel.scrollIntoView({ block: "nearest" });
}

function wallNear(x, y) {
  for (const reach of REACH_PX) {
    for (const [dx, dy] of [[0, 1], [1, 0], [0, -1], [-1, 0]]) {
      const link = document.elementFromPoint(x + dx * reach, y + dy * reach)?.closest(".plan svg a");
      if (link) return link;
    }
  }
}

function enliven(figure) {
  const svg = figure.querySelector("svg");
  const box = svg.viewBox.baseVal;
  const whole = svg.getAttribute("viewBox");
  let dragged = 0;

  function zoom(factor, at = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    box.x = at.x - (at.x - box.x) * factor;
    box.y = at.y - (at.y - box.y) * factor;
    box.width *= factor;
    box.height *= factor;
  }

  function move(xPx, yPx) {
    const scale = svg.getScreenCTM().a;
    box.x -= xPx / scale;
    box.y -= yPx / scale;
  }

  figure.querySelector(".zoom").hidden = false;
  for (const button of figure.querySelectorAll("[data-zoom]")) {
    const factor = Number(button.dataset.zoom);
    button.addEventListener("click", () => (factor ? zoom(factor) : svg.setAttribute("viewBox", whole)));
  }
  for (const button of figure.querySelectorAll("button[data-layer]")) {
    const layer = [...svg.children].find((group) => group.dataset.layer === button.dataset.layer);
    button.addEventListener("click", () => (button.ariaPressed = String(!layer.toggleAttribute("hidden"))));
  }
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    zoom(event.deltaY < 0 ? 0.85 : 1 / 0.85, at);
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] }[event.key];
    const factor = { "+": 0.8, "=": 0.8, "-": 1.25 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
    event.preventDefault();
    if (step) move(...step);
    else zoom(factor);
  });
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("pointerdown", () => (dragged = 0));
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    if (dragged > DRAG_PX) move(event.movementX, event.movementY);
  });
  svg.addEventListener("click", (event) => {
    event.preventDefault();
    const link = event.target.closest("a") ?? wallNear(event.clientX, event.clientY);
    if (link && dragged <= DRAG_PX) show(link);
  });
}

document.querySelectorAll(".plan").forEach(enliven);
const chosen = document.getElementById("wall")?.dataset.chosen;
const link = chosen && document.querySelector(`.plan a[href^="walls/${chosen}?"]`);
if (link) show(link);
