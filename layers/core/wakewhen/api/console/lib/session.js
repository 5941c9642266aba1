// Who is signed in, and what this tab remembers: the key, watches' secrets, filters and drafts.

const DRAFT = "draft ";

export const session = {
  /** The reply of /v1/whoami, once the key has been accepted. */
  identity: null,
  /** Why the user was signed out, if they did not ask for it. */
  signOutReason: "",
};

/** Keep a JSON value until the user signs out or closes the tab. Null forgets it. */
export function remember(name, value) {
  if (value === null) sessionStorage.removeItem(name);
  else sessionStorage.setItem(name, JSON.stringify(value));
}

export const recall = (name) => JSON.parse(sessionStorage.getItem(name));

/** The name to `remember` a draft under. Drafts outlast signing out, so each user has their own. */
export const draftName = (form) => `${DRAFT}${session.identity.org.name} ${session.identity.key.user} ${form}`;

export const savedKey = () => recall("key");
export const saveKey = (key) => remember("key", key);
export const savedSecret = (ref) => recall(`secret ${ref}`);
export const saveSecret = (ref, secret) => remember(`secret ${ref}`, secret);

export const isAdmin = () => session.identity?.key.role === "admin";
export const isOwn = (record) => record.user === session.identity?.key.user;
export const permission = (tool) => session.identity.tools.find((each) => each.tool === tool);

export function signOut(signOutReason = "") {
  for (const name of Object.keys(sessionStorage)) if (!name.startsWith(DRAFT)) sessionStorage.removeItem(name);
  Object.assign(session, { identity: null, signOutReason });
}

/** The secret in pasted text, such as a wait address or command, and the ref that it starts with. */
export function findSecret(text) {
  const found = /mon_([0-9a-f]{8})[0-9a-f]{32}/.exec(text);
  return found && { secret: found[0], ref: `m-${found[1]}` };
}

export const isRef = (text) => /^m-[0-9a-f]{8}$/.test(text);

/** Show the view at `hash`. If it is showing already, it is loaded again. */
export function go(hash = location.hash) {
  if (hash !== location.hash) history.pushState(null, "", hash);
  dispatchEvent(new Event("go"));
}
