// Keep a session's address and its view on the same span or message.
{
  // Opening a span puts it in the address, without a step in the history.
  document.addEventListener("click", (event) => {
    const span = event.target.closest("summary")?.parentElement;
    if (!span?.dataset.address || span.open) return;
    history.replaceState(history.state, "", span.dataset.address);
  });

  const hitIn = (row) => row.matches(".tm-target") ? row.querySelector("mark") : null;

  addEventListener("tracemart:drawn", (event) => {
    // A pane shows the start of its chosen row, unless that would leave a search hit out of sight.
    const rows = [...document.querySelectorAll(".tm-pane .tm-chosen")];
    for (const pane of new Set(rows.map((row) => row.closest(".tm-pane")))) {
      const row = pane.querySelector(".tm-target") ?? pane.querySelector(".tm-chosen");
      pane.scrollTop = row.offsetTop - 90;
      const depth = (hitIn(row)?.getBoundingClientRect().top ?? 0) - pane.getBoundingClientRect().top;
      if (hitIn(row) && depth > pane.clientHeight * 0.8) pane.scrollTop += depth - pane.clientHeight / 2;
    }
    if (event.detail?.isReturn) return;
    const target = document.querySelector(".tm-target");
    if (!target) return;
    if (hitIn(target)) target.closest(".tm-pane").scrollIntoView({ block: "nearest" });
    (hitIn(target) ?? target).scrollIntoView({ block: "nearest" });
  });
}
