"""dbt's graph as the hooks see it: whose each node is, where it is stored, and what it reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tracemart.errors import TracemartError
from tracemart.project.layout import OWN_PACKAGE_FIRST

from .publishing import Node

# The working file's name in SQL, whether dbt opens it or has it attached to another database.
WORKING_DATABASE = "tracemart"


@dataclass(frozen=True, kw_only=True, eq=False)
class GraphNode(Node):
    """A model, seed, snapshot or data test. `parents` are dbt's ids, of sources too."""

    id: str
    file: str
    database: str
    parents: list[str]
    is_selected: bool

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def dbt_name(self) -> str:
        return _name_in(self.id)

    @property
    def key(self) -> str:
        """Return its name in the build's state."""
        return self.plain_name if self.is_in_working_file else f"{self.database}.{self.plain_name}"

    @property
    def is_in_working_file(self) -> bool:
        return self.database == WORKING_DATABASE

    @property
    def is_published(self) -> bool:
        return self.is_in_working_file and super().is_published


class Graph:
    def __init__(self, nodes: Iterable[GraphNode]) -> None:
        self.nodes = {node.id: node for node in nodes}
        self.relations = [node for node in self.nodes.values() if node.is_relation]
        self.ours = {node for node in self.relations if node.is_ours}
        self._children: dict[str, list[GraphNode]] = defaultdict(list)
        for node in self.nodes.values():
            for parent in node.parents:
                self._children[parent].append(node)

    def reads(self, node: GraphNode) -> set[GraphNode]:
        """Return the relations that a node reads, also through the user's views."""
        return {parent for parent in self._inputs(node) if parent.is_relation}

    def reads_raw_tables(self, node: GraphNode) -> bool:
        inlined = (parent for parent in self._inputs(node) if not parent.is_relation)
        parents = (parent for each in (node, *inlined) for parent in each.parents)
        return any(parent.startswith("source.tracemart.") for parent in parents)

    def with_descendants(self, nodes: Iterable[GraphNode]) -> set[GraphNode]:
        found = set(nodes)
        waiting = list(found)
        while waiting:
            children = set(self._children[waiting.pop().id]) - found
            found |= children
            waiting += children
        return found

    def scorers(self) -> dict[GraphNode, set[GraphNode]]:
        """Return the user's relations that each model of ours reads, such as scorers and seeds."""
        read = {node: self.reads(node) - self.ours for node in self.ours}
        return {node: relations for node, relations in read.items() if relations}

    def require_distinct_names(self) -> None:
        """Raise if a table of the user's would take the place of one of ours."""
        ours = [node for node in self.nodes.values() if node.is_ours and node.type != "test"]
        names = {node.dbt_name for node in ours}
        for node in self.nodes.values():
            is_taken = node.dbt_name.lower() in names or node.name.lower() == "build_info"
            if is_taken and node.is_in_working_file and not node.is_ours and node.type != "test":
                raise TracemartError(
                    f"{node.file}: tracemart has a table named '{node.dbt_name}' too. Rename yours."
                )
        # Unless a flag is set, ref() and source() prefer the root project's, even in our models.
        for parent in (parent for node in ours for parent in node.parents):
            kind, package, name = parent.split(".", 2)
            if package != "tracemart" and (kind == "source" or _name_in(parent) in names):
                raise TracemartError(
                    f"tracemart has a {kind} named '{name}' too, and its models would read yours. "
                    f"Add this under 'flags' in dbt_project.yml: {OWN_PACKAGE_FIRST}: true"
                )

    def _inputs(self, node: GraphNode) -> Iterator[GraphNode]:
        seen, waiting = set(), list(node.parents)
        while waiting:
            parent = self.nodes.get(waiting.pop())
            if parent and parent not in seen:
                seen.add(parent)
                yield parent
                if not parent.is_relation or (parent.materialized == "view" and not parent.is_ours):
                    waiting += parent.parents


def _name_in(unique_id: str) -> str:
    return unique_id.split(".")[2]
