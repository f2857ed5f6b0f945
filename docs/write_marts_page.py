"""Write marts.md from the dbt YAML. Run it with `make docs`."""

from pathlib import Path

from tracemart.warehouse.catalog import by_topic, declared_marts

PAGE = Path(__file__).with_name("marts.md")


def marts_page() -> str:
    marts = declared_marts()
    lines = ["# Marts", "", "This page is generated from the dbt YAML by `make docs`."]
    for title, members in by_topic(marts).items():
        lines += ["", f"| {title} | Answers |", "| --- | --- |"]
        lines += [f"| [`{mart.name}`](#{mart.name}) | {mart.question} |" for mart in members]
    for mart in marts:
        lines += ["", f"## {mart.name}", "", mart.description, ""]
        lines += ["| Column | Type | Meaning |", "| --- | --- | --- |"]
        lines += [f"| `{name}` | {kind} | {meaning} |" for name, kind, meaning in mart.columns]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(marts_page(), "utf-8")
