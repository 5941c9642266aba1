// Runs before a page's own scripts. It takes away what a check must not use, and reports when the page is at rest.
(() => {
  const SOON_MS = 2000;
  const LITTLE_TEXT = 400;
  // tab.py fills this in.
  const LOADING = new RegExp(LOADING_PATTERN, "i");
  const BUSY = "[aria-busy=true]";
  const UNSHOWN = "script, style, noscript, template, [hidden], [style*='display: none'], [style*='display:none']";
  const { setTimeout, clearTimeout } = window;

  for (const name of ["Worker", "SharedWorker", "WebTransport", "RTCPeerConnection", "webkitRTCPeerConnection"]) {
    delete window[name];
  }
  delete Navigator.prototype.serviceWorker;
  Navigator.prototype.sendBeacon = () => true;
  HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
  window.open = () => null;
  window.alert = window.print = () => {};
  window.confirm = () => false;
  window.prompt = () => null;

  // A page may wait a moment before it loads or shows its content.
  const timers = new Set();
  window.setTimeout = (work, delay, ...rest) => {
    if (typeof work !== "function" || delay > SOON_MS) return setTimeout(work, delay, ...rest);
    const id = setTimeout(() => {
      timers.delete(id);
      work.apply(window, rest);
    }, delay);
    timers.add(id);
    return id;
  };
  window.clearTimeout = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };

  const shadowRoots = [];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.push(root);
    return root;
  };

  let changes = 0;
  new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, characterData: true });

  // The texts that a reader sees, but no more than it takes to tell that there are many.
  function openingTexts(roots) {
    const texts = [];
    let length = 0;
    const visit = (node) => {
      for (let child = node.firstChild; child && length <= LITTLE_TEXT; child = child.nextSibling) {
        const text = child.nodeType === Node.TEXT_NODE && child.data.trim();
        if (text) {
          texts.push(text);
          length += text.length;
        } else if (child.nodeType === Node.ELEMENT_NODE && !child.matches(UNSHOWN)) {
          visit(child);
        }
      }
    };
    roots.forEach(visit);
    return { texts, many: length > LITTLE_TEXT };
  }

  function isLoading() {
    if (!document.body || document.readyState !== "complete") return true;
    if (document.querySelector("meta[http-equiv=refresh i][content*='=']")) return false;
    if (!openingTexts([document.body, ...shadowRoots]).texts.length) return true;
    const content = document.querySelector("main") ?? document.body;
    if (content.closest(BUSY)) return true;
    // Amid much content, "Loading" is the end of a long list or a widget that waits to be scrolled to.
    const { texts, many } = openingTexts([content, ...shadowRoots]);
    const isBusy = [...content.querySelectorAll(BUSY)].some((node) => !node.closest(UNSHOWN));
    return !many && (isBusy || texts.some((text) => LOADING.test(text)));
  }

  const state = () => ({ loading: isLoading(), timers: timers.size, changes });

  function html() {
    const root = document.documentElement;
    const inner = shadowRoots.length ? root.getHTML({ shadowRoots }) : root.innerHTML;
    return `<!doctype html>${root.cloneNode(false).outerHTML.replace("</html>", "")}${inner}</html>`.toWellFormed();
  }

  Object.defineProperty(window, "__wakewhen", { value: Object.freeze({ state, html }) });
})();
