"""List and create Phoenix's projects. Requests use ids, since a `/` in a name breaks the URL."""

from .connection import Connection, PhoenixError


class Projects:
    def __init__(self, phoenix: Connection) -> None:
        self._phoenix = phoenix
        self.ordinary = self._list()
        # Each experiment has a hidden project. There are too many to search, but one can be named.
        self._all = self._list(include_experiment_projects=True)

    def find(self, name: str) -> str | None:
        return self._all.get(name)

    def name_of(self, project_id: str) -> str:
        names = (name for name, known in self._all.items() if known == project_id)
        return next(names, project_id)

    def ensure(self, name: str) -> str:
        """Return a project's id, and create the project first if it doesn't exist."""
        if name not in self._all:
            try:
                made = self._phoenix.client.projects.create(name=name)["id"]
            except PhoenixError:
                made = self._list().get(name, "")  # another process may have just made it
                if not made:
                    raise
            self._all[name] = self.ordinary[name] = made
        return self._all[name]

    def _list(self, **options: bool) -> dict[str, str]:
        return {row["name"]: row["id"] for row in self._phoenix.all_rows("projects", **options)}
