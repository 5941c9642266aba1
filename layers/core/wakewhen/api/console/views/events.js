// Opening a watch's events with its secret, which needs no key.

import { secretForm } from "../components/secrets.js";
import { el, fill, heading } from "../lib/dom.js";

export function showEvents(root) {
  const lead = "A watch’s events open to its owner, and to whoever has its secret. An admin’s key does not open them.";
  root.classList.add("narrow");
  fill(root, heading("Events", lead), el("section.card", secretForm(true)));
}
