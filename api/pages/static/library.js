// Long lists of tick boxes, on the pages for training and forecasts.

// Only the paper's recipe learns from the ticked features, so changing a tick chooses it.
document.addEventListener("change", ({ target }) => {
  const recipe = target.name === "features" && target.form.elements.recipe;
  if (recipe) recipe.value = "paper";
});

for (const button of document.querySelectorAll("button[data-tick]")) {
  const boxes = [...button.form.elements].filter((box) => box.name === button.dataset.tick);
  button.hidden = boxes.length < 4;
  button.addEventListener("click", () => {
    const isAnyTicked = boxes.some((box) => box.checked);
    for (const box of boxes) box.checked = !isAnyTicked;
    boxes[0].dispatchEvent(new Event("change", { bubbles: true }));
  });
}
