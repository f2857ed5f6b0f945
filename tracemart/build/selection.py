"""Decide what a dbt run may build and publish, from its selection and from what is up to date.

A model runs only on relations that are up to date, and the marts are published only if none that
the warehouse has is out of date. So any series of selections gives the marts of one whole build.
"""

from collections.abc import Callable, Collection, Iterable

from tracemart.formatting import first_few

from .build_state import BuildState
from .dbt_graph import Graph, GraphNode

PASSED = ("success", "pass", "warn", "no-op")
# It lists the warehouse's relations. A whole build has no need to open that file.
Published = Callable[[], Collection[str]]


class Selection:
    """One dbt run, which updates `state`. `tables` are those in the working file at its start."""

    def __init__(self, graph: Graph, state: BuildState, tables: Collection[str]) -> None:
        self.graph, self.state = graph, state
        self.selected = {node for node in graph.relations if node.is_selected}
        self._scorers = graph.scorers()
        self._after_ours = graph.with_descendants(graph.ours)
        self.feeding_ours = self._find_feeding_ours()
        # A scorer counts wherever it is stored, since the marts hold what it made of the inputs.
        self._scoring = self.feeding_ours & self._after_ours
        # These can't be built again, or need not be, and so count as they stand.
        self._standing = {
            node.key
            for node in graph.relations
            if node.key in tables and not node.is_ours
            if node.keeps_old_rows or node.type == "seed"
        }
        state.current &= {node.key for node in graph.relations}
        state.failed_tests &= graph.nodes.keys()
        # Under `dbt retry`, dbt tells the hooks of no selection.
        if any(node.is_selected for node in graph.nodes.values()):
            state.selected = {node.key for node in self.selected}

    @property
    def reads_inputs(self) -> bool:
        return any(map(self.graph.reads_raw_tables, self.selected & self.graph.ours))

    @property
    def reads_ours(self) -> bool:
        return not self.selected.isdisjoint(self._after_ours)

    @property
    def has_all_our_models(self) -> bool:
        return all(node.is_selected for node in self.graph.ours if node.type == "model")

    @property
    def unselected_seeds(self) -> set[GraphNode]:
        """Return our seeds that the run needs and leaves out, as `dbt run` does."""
        read = {parent for node in self.selected for parent in self.graph.reads(node)}
        return {node for node in (read & self.graph.ours) - self.selected if node.type == "seed"}

    def forget_outdated(self, has_new_inputs: bool) -> None:
        """Take out of the state what this run builds, and what that or new inputs outdate."""
        before = self.state.scorers
        self.state.scorers = {
            node.key: sorted(scorer.key for scorer in scorers)
            for node, scorers in self._scorers.items()
        }
        outdated = self.graph.with_descendants(
            node
            for node in self.graph.ours
            if has_new_inputs
            or before.get(node.key) != self.state.scorers.get(node.key)
            or not self.selected.isdisjoint(self._scorers.get(node, ()))
        )
        self.state.current -= {node.key for node in outdated | self.selected}
        self.state.current |= {seed.key for seed in self.unselected_seeds}
        for test in [self.graph.nodes[key] for key in self.state.failed_tests]:
            # The user may have mended their model. Ours would give the same rows again.
            is_mended = (
                not test.is_ours and (self.graph.reads(test) & self.selected) - self.graph.ours
            )
            if test in outdated or is_mended:
                self.state.failed_tests.remove(test.id)

    def why_not_build(self, published: Published) -> str | None:
        """Return why the selection would read a relation that is missing or out of date."""
        for node in sorted(self.selected, key=lambda node: (node.is_ours, node.id)):
            if missing := self._not_ready(self.graph.reads(node) - self.selected):
                marts = " +package:tracemart" if self._left_behind(published, set()) else ""
                return (
                    f"{node.dbt_name} reads what is neither selected nor built from the present "
                    f"inputs and code ({listed(missing)}). Run `dbt build`, or "
                    f"`dbt build --select +{node.dbt_name}{marts}`."
                )
        return None

    def why_not_publish(self, published: Published, *, before_run: bool) -> str | None:
        """Return why the marts can't replace the published ones, now or once the selection ran."""
        if stale := self._left_behind(published, self.selected if before_run else set()):
            return (
                "the marts would disagree, since some are not built from the present inputs and "
                f"code ({listed(stale)}). Run `dbt build`, or add `+package:tracemart` to the "
                "selection."
            )
        tests = {self.graph.nodes[key] for key in self.state.failed_tests}
        if failed := {test for test in tests if not (before_run and test.is_selected)}:
            return f"{listed(failed)} failed in an earlier run. Mend that, and run `dbt build`."
        return None

    def can_test(self, test: GraphNode) -> bool:
        missing = self._not_ready(self.graph.reads(test))
        return all(node.key in self.state.selected for node in missing)

    def record(self, node: GraphNode, status: str) -> None:
        """Enter a result. They must come in the order in which the nodes ran."""
        if node.type != "test":
            if status in PASSED and not self._not_ready(self.graph.reads(node)):
                self.state.current.add(node.key)
        elif status in PASSED:
            self.state.failed_tests.discard(node.id)
        elif status != "skipped":
            self.state.failed_tests.add(node.id)

    def outdated(self) -> set[GraphNode]:
        """Return the relations of the working file that may not be published."""
        stored = {node for node in self.graph.relations if node.is_in_working_file}
        usable = self.state.current | self._standing
        stale = {node for node in stored if node.key not in usable}
        views = (node for node in stored - self.graph.ours if node.materialized == "view")
        return stale | {view for view in views if not stale.isdisjoint(self.graph.reads(view))}

    def _left_behind(self, published: Published, coming: set[GraphNode]) -> set[GraphNode]:
        """Return the warehouse's marts that are out of date, and not among those `coming`."""
        stale = self._not_ready(node for node in self.graph.ours - coming if node.is_published)
        in_warehouse = published() if stale else ()
        return {node for node in stale if node.key in in_warehouse}

    def _not_ready(self, nodes: Iterable[GraphNode]) -> set[GraphNode]:
        return {
            node
            for node in nodes
            if node.key not in self.state.current
            if node in self._scoring or (node.is_in_working_file and node.key not in self._standing)
        }

    def _find_feeding_ours(self) -> set[GraphNode]:
        """Return the user's relations that our models depend on, however far back."""
        found: set[GraphNode] = set()
        waiting = {scorer for scorers in self._scorers.values() for scorer in scorers}
        while waiting:
            found |= waiting
            read = {parent for node in waiting for parent in self.graph.reads(node)}
            waiting = read - self.graph.ours - found
        return found


def listed(nodes: Collection[GraphNode]) -> str:
    return first_few(sorted(node.dbt_name for node in nodes), 3)
