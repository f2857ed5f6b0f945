// What Streamlit can't do from Python. No text from a warehouse ever reaches this script.
{
  const find = (selector) => document.querySelector(selector);
  const main = () => find('[data-testid="stMain"]');
  const isIdle = () => find('[data-testid="stApp"]').dataset.testScriptState === "notRunning";
  let scrolledFor = null;
  let heldDownload = null;

  // A link is followed like a step through the history, which keeps the session and its theme.
  document.addEventListener("click", (event) => {
    const link = event.target.closest(".stHtml a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const target = link.getAttribute("href");
    if (target.startsWith("#")) return document.getElementById(target.slice(1))?.scrollIntoView();
    scrolledFor = null;
    if (link.href === location.href) return settle();
    history.replaceState({ top: main().scrollTop }, "");
    history.pushState({ top: link.dataset.stay ? main().scrollTop : 0 }, "", link.href);
    dispatchEvent(new PopStateEvent("popstate"));
  });
  addEventListener("popstate", () => (scrolledFor = null));

  // Leaving the search box starts a new drawing, and a download must wait for its rows.
  document.addEventListener("click", (event) => {
    const button = event.target.closest('[class*="st-key-download_"]');
    if (!button || isSearchApplied()) return;
    event.stopPropagation();
    heldDownload = [...button.classList].find((name) => name.startsWith("st-key-download_"));
  }, true);

  function isSearchApplied() {
    const box = find(".st-key-search input");
    return !box || box.value === (find(".tm-footer")?.dataset.search ?? "");
  }

  // Streamlit keeps a theme for each address at which it was opened.
  const themeKey = `stActiveTheme-${location.pathname}-v2`;
  function shareTheme() {
    const theme = localStorage.getItem(themeKey);
    for (const link of theme ? document.querySelectorAll(".tm-nav a") : []) {
      localStorage.setItem(`stActiveTheme-${link.pathname}-v2`, theme);
    }
  }
  addEventListener("pagehide", shareTheme);

  // A table that is wider than its place shows each row as a card. The grid of tasks scrolls.
  function fitTables() {
    for (const table of document.querySelectorAll(".tm-table:not(.tm-grid)")) {
      if (table.dataset.fitted === String(table.clientWidth)) continue;
      table.classList.remove("tm-cards");
      table.classList.toggle("tm-cards", table.scrollWidth > table.clientWidth + 1);
      table.dataset.fitted = table.clientWidth;
    }
    const grid = find(".tm-grid:has(.tm-task)");
    grid?.classList.toggle("tm-scrolls", grid.scrollWidth > grid.clientWidth + 1);
  }
  addEventListener("resize", fitTables);

  // The footer comes last, and says which address the page was drawn for.
  function isDrawn(footer) {
    const sorted = (query) => [...new URLSearchParams(query)].sort().join();
    const page = location.pathname.split("/").pop() || "overview";
    return footer?.dataset.page === page && sorted(footer.dataset.query) === sorted(location.search);
  }

  function settle() {
    fitTables();
    if (!isIdle()) return;
    if (heldDownload && isSearchApplied()) {
      const button = find(`.${heldDownload} button`);
      heldDownload = null;
      button?.click();
    }
    if (scrolledFor === null && isDrawn(find(".tm-footer"))) {
      scrolledFor = location.href;
      shareTheme();
      main().scrollTop = history.state?.top ?? 0;
      dispatchEvent(new Event("tracemart:drawn"));
    }
  }
  const changes = { subtree: true, childList: true, attributeFilter: ["data-test-script-state"] };
  new MutationObserver(() => requestAnimationFrame(settle)).observe(document.body, changes);
}
