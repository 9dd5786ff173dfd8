// Only the paper's recipe learns from the ticked features, so changing a tick chooses it.

const form = document.getElementById("recipe");

form.addEventListener("change", (event) => {
  if (event.target.name === "features" && form.elements.recipe) form.elements.recipe.value = "paper";
});
