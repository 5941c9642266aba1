// The fields of a new page watch, and the request that they make.

import { Refusal } from "./api.js";
import { conditionsEditor } from "./conditions.js";
import { credentialField, listCredentials } from "./credentials.js";
import { durationField, field, input, lines, reveal, row, secondsOf, select, textarea } from "./forms.js";
import { UNITS } from "./times.js";

const POLICIES = {
  once: "Once, then end",
  every_change: "On every change",
  crossing: "Each time it turns true",
  cooldown: "Repeatedly, with a cooldown",
};
const CONTENT_KINDS = { "": "Automatic", html: "HTML", json: "JSON", xml: "XML", text: "Text" };

/** Lines of `name: value`, or of a JSON object, which is how a warning spells an entry to ignore. */
function pairs(text, name, example) {
  return lines(text).flatMap((line, index) => {
    const found = /^([^:\s{"]+)\s*:\s*(.*)$/.exec(line);
    try {
      return found ? [found.slice(1)] : Object.entries(JSON.parse(line));
    } catch {
      throw new Refusal({
        code: "invalid_request",
        field: name,
        message: `${name}: write line ${index + 1} like “${example}”.`,
      });
    }
  });
}

export async function draft(floor, signal) {
  const conditions = conditionsEditor();
  const mode = field("Fire when", select("mode", { "": "Any condition holds", all: "All conditions hold" }));
  const policy = select("firePolicy", POLICIES);
  const cooldown = durationField("Cooldown", "cooldownSeconds", UNITS.hours);
  const url = input("url", {
    type: "url",
    required: true,
    "data-first": true,
    maxlength: 2000,
    placeholder: "https://shop.example/lamp",
  });
  return {
    route: "v1/watches",
    tool: "web_poll_start",
    awaited: "Give an address and a condition, and what it reads now appears here.",
    what: [field("Address", url), conditions.node, mode],
    when: [
      field("Name", input("name", { maxlength: 80, placeholder: "The page’s host" })),
      row(
        durationField("Check every", "intervalSeconds", Math.max(floor, 5 * UNITS.minutes), `At least ${floor} s.`),
        durationField("Give up after", "ttlSeconds", 7 * UNITS.days, "At most 30 days."),
      ),
      row(field("Fire", policy), cooldown),
    ],
    more: [
      field(
        "Ignore",
        textarea("ignore", { placeholder: "selector: .advert\nregex: Updated \\d+ minutes ago\npath: meta.requestId" }),
        "Removed before any condition reads. One a line.",
      ),
      row(
        field(
          "Checks in a row to confirm",
          input("confirmChecks", { type: "number", min: 1, max: 10, placeholder: "1" }),
        ),
        field("Read it as", select("contentKind", CONTENT_KINDS)),
      ),
      credentialField("Credential", "credentialsNodeUrn", await listCredentials(signal)),
      field(
        "Request headers",
        textarea("headers", { rows: 2, placeholder: "Accept-Language: de" }),
        "One a line. Secrets go in a credential.",
      ),
    ],
    adapt() {
      reveal(cooldown, policy.value === "cooldown");
      reveal(mode, conditions.read().length > 1);
    },
    request(given) {
      const headers = pairs(given.headers, "headers", "Accept-Language: de");
      const ignore = pairs(given.ignore, "ignore", "selector: .advert");
      return {
        url: given.url,
        conditions: conditions.read(),
        mode: given.mode,
        intervalSeconds: secondsOf(given, "intervalSeconds"),
        ttlSeconds: secondsOf(given, "ttlSeconds"),
        firePolicy: given.firePolicy,
        cooldownSeconds: secondsOf(given, "cooldownSeconds"),
        confirmChecks: Number(given.confirmChecks) || undefined,
        contentKind: given.contentKind,
        ignore: ignore.length ? ignore.map(([kind, text]) => ({ [kind]: text })) : undefined,
        headers: headers.length ? Object.fromEntries(headers) : undefined,
        credentialsNodeUrn: given.credentialsNodeUrn,
      };
    },
  };
}
