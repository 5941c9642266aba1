// Opening a watch's events with its secret, which needs no key.

import { secretForm } from "../components/secrets.js";
import { el, fill, heading } from "../lib/dom.js";

export function showEvents(root) {
  const lead = "Only a watch’s owner, or someone with its secret, can read its events. Being an admin is not enough.";
  root.classList.add("narrow");
  fill(root, heading("Events", lead), el("section.card", secretForm(true)));
}
