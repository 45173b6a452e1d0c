// A page is light or dark as the system is, until the user chooses.

import { byId } from "./dom.js";

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";

byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});
