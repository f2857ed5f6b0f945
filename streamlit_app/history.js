// Follow links without loading the page anew, and make Back return to what the user left.
// The address is the truth: whatever Streamlit was doing, the page ends up drawn for it.
{
  const scrollers = () => document.querySelectorAll('[data-testid="stMain"], .tm-pane');
  const push = history.pushState.bind(history);
  const replace = history.replaceState.bind(history);
  const newStep = () => ({ step: crypto.randomUUID() });
  const scrollOf = new Map(); // By step of the history, the position of each scroller.
  const LATE_CONTENT_MS = 2000;
  const STUCK_MS = 700;

  // From a move through the history until its page is drawn, the page on screen is another's.
  let move = { isReturn: false };
  let heldUntil = 0;
  const isHeld = () => performance.now() < heldUntil;
  let stuck = null;
  replace(newStep(), "");

  document.addEventListener("click", (event) => {
    const link = event.target.closest(".stHtml a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const target = link.getAttribute("href");
    if (target.startsWith("#")) return document.getElementById(target.slice(1))?.scrollIntoView();
    rememberScroll();
    if (link.href !== location.href) push(newStep(), "", link.href);
    move = { isReturn: false };
    heldUntil = 0;
    if (!link.dataset.stay) scrollers()[0].scrollTop = 0;
    redraw();
  });

  const redraw = () => dispatchEvent(new PopStateEvent("popstate"));
  addEventListener("popstate", (event) => {
    if (!event.isTrusted) return;
    move = { isReturn: scrollOf.has(history.state?.step) };
    heldUntil = 0;
    if (!move.isReturn) scrollers()[0].scrollTop = 0;
  });

  // Streamlit writes the address of each page that it draws, even one that Back has overtaken.
  const isOvertaken = (url) =>
    url && ((move && !move.isInterrupted) || new URL(url, location).pathname !== location.pathname);
  history.pushState = (_, title, url) => {
    if (isOvertaken(url)) return;
    rememberScroll();
    push(newStep(), title, url);
    rememberScroll();
  };
  history.replaceState = (_, title, url) => isOvertaken(url) || replace(history.state, title, url);

  // What the user does next comes before anything that we still meant to do.
  for (const type of ["pointerdown", "keydown", "wheel"]) {
    addEventListener(type, () => {
      heldUntil = 0;
      if (move && type !== "wheel") move.isInterrupted = true;
    }, { capture: true, passive: true });
  }

  function rememberScroll() {
    scrollOf.set(history.state?.step, [...scrollers()].map((scroller) => scroller.scrollTop));
  }
  addEventListener("scroll", () => move || isHeld() || rememberScroll(), true);

  function restoreScroll() {
    const tops = scrollOf.get(history.state?.step) ?? [];
    scrollers().forEach((scroller, index) => scroller.scrollTo({ top: tops[index] }));
  }
  // Charts get their height after the page is drawn, which would push the position away.
  const lateContent = new ResizeObserver(() => isHeld() && restoreScroll());

  // The footer comes last, and says which address the page was drawn for.
  function isForAddress({ page, query }) {
    const sorted = (query) => [...new URLSearchParams(query)].sort().join();
    const names = [...document.querySelectorAll(".tm-nav a")].map((link) => link.pathname);
    const name = names.includes(location.pathname) && location.pathname.split("/").pop();
    return page === (name || "overview") && sorted(query) === sorted(location.search);
  }

  // Streamlit may merge a move with the choice before it, and draw neither. Then ask once more.
  function askAgainIfStuck() {
    if (!move || move.wasRepeated || !isIdle()) return;
    move.wasRepeated = true;
    redraw();
  }

  addEventListener("tracemart:idle", () => {
    clearTimeout(stuck);
    if (!move || !find(".tm-footer")) return;
    if (!isForAddress(find(".tm-footer").dataset)) {
      stuck = setTimeout(askAgainIfStuck, STUCK_MS);
      return;
    }
    const { isReturn } = move;
    move = null;
    dispatchEvent(new CustomEvent("tracemart:drawn", { detail: { isReturn } }));
    if (!isReturn) return rememberScroll();
    restoreScroll();
    heldUntil = performance.now() + LATE_CONTENT_MS;
    lateContent.observe(find('[data-testid="stMainBlockContainer"]'));
  });
}
