// Keep a session's address and its view on the same span or message.
{
  // Opening a span puts it in the address, without a step in the history.
  document.addEventListener("click", (event) => {
    const span = event.target.closest("summary")?.parentElement;
    if (!span?.dataset.address || span.open) return;
    history.replaceState(history.state, "", span.dataset.address);
  });

  addEventListener("tracemart:drawn", () => {
    for (const row of document.querySelectorAll(".tm-pane .tm-chosen")) {
      row.closest(".tm-pane").scrollTop = row.offsetTop - 90;
    }
    document.querySelector(".tm-target")?.scrollIntoView({ block: "nearest" });
  });
}
