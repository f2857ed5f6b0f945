"""The guide to adding a dbt model, followed in an empty folder and in a team's own project."""

import pytest

from tests.manual import follow, run_line
from tests.workspaces import write

PROFILE = """\
shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: shop.duckdb
"""


@pytest.mark.release
def test_in_an_empty_folder(tmp_path):
    assert "Published" in follow("dbt.md", tmp_path)


@pytest.mark.slow
def test_in_an_existing_project(tmp_path):
    def add_the_lines_that_init_prints(folder, line):
        done = run_line(folder, line)
        if line == "tracemart init":
            lines = done.stdout.partition("shop > outputs > dev:\n")[2].partition("\n\n")[0]
            write(folder, {"profiles.yml": PROFILE + lines})
        return done

    write(tmp_path, {"dbt_project.yml": "{name: shop, profile: shop}", "profiles.yml": PROFILE})
    assert "Published" in follow("dbt.md", tmp_path, add_the_lines_that_init_prints)
