// The unfinished form, kept in the tab so that a reload, another view or a new sign-in does not lose it.

import { valuesOf } from "../../components/forms.js";
import { draftName, recall, remember } from "../../lib/session.js";

/** The controls whose values a draft holds. Conditions are kept by their editor, and passwords not at all. */
const keptControls = (form) =>
  [...form.querySelectorAll("[name]")].filter((each) => each.type !== "password" && !each.closest(".condition"));

export const draftValues = (form) => valuesOf(keptControls(form));

export function restoreValues(form, values) {
  for (const control of keptControls(form).filter((each) => each.name in values)) {
    control[control.type === "checkbox" ? "checked" : "value"] = values[control.name];
    control.oninput?.();
  }
}

/** The stored draft of one form. For an edit, `basis` is the definition: the draft is dropped if that changes. */
export function draftStore(form, basis) {
  const name = draftName(form);
  const read = () => (recall(name)?.basis === basis ? recall(name) : null);
  return {
    read,
    save: (draft) => remember(name, { ...draft, basis }),
    discard: () => remember(name, null),

    /** The key stays the same until a start succeeds, so that a retry after a lost reply makes no second watch. */
    idempotencyKey() {
      const key = recall(`${name} key`) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
      remember(`${name} key`, key);
      return key;
    },
    forgetIdempotencyKey: () => remember(`${name} key`, null),
  };
}
