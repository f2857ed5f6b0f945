// What Streamlit can't do from Python. No text from a warehouse ever reaches this script.
const find = (selector) => document.querySelector(selector);
const isIdle = () => find('[data-testid="stApp"]').dataset.testScriptState === "notRunning";
{
  let heldDownload = null;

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
  addEventListener("tracemart:drawn", shareTheme);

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

  function settle() {
    fitTables();
    if (!isIdle()) return;
    if (heldDownload && isSearchApplied()) {
      const button = find(`.${heldDownload} button`);
      heldDownload = null;
      button?.click();
    }
    dispatchEvent(new Event("tracemart:idle"));
  }
  const changes = { subtree: true, childList: true, attributeFilter: ["data-test-script-state"] };
  new MutationObserver(() => requestAnimationFrame(settle)).observe(document.body, changes);
}
