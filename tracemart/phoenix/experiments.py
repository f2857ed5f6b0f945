"""Sync the experiments of a Phoenix dataset with the runs that they stand for.

Phoenix makes a duplicate for a repeated name and refuses to change a stored result, so each
experiment is read back first: one that lacks something is completed, and one that is wrong is
replaced.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .connection import Connection
from .evaluations import is_ours
from .marts import Subject
from .spans import TargetSpan
from .trials import Trial, Trials
from .values import Json, OnProgress

# Phoenix takes one result or evaluation a request.
_PARALLEL_REQUESTS = 4

Stored = dict[tuple[str, int], Json]


@dataclass
class Dataset:
    phoenix: Connection
    id: str
    version_id: str
    examples: dict[str, Json]
    targets: dict[Subject, TargetSpan]

    @classmethod
    def upload(
        cls,
        phoenix: Connection,
        name: str,
        examples: dict[str, Json],
        targets: dict[Subject, TargetSpan],
    ) -> "Dataset":
        """Add or update the examples by id. The client's own upload would drop the others."""
        parts = {"inputs": "input", "outputs": "output", "metadata": "metadata"}
        body: Json = {key: [row[part] for row in examples.values()] for key, part in parts.items()}
        body |= {"action": "append", "name": name, "example_ids": list(examples)}
        made = phoenix.call("POST", "datasets/upload", body, sync=True)["data"]
        return cls(phoenix, made["dataset_id"], made["version_id"], examples, targets)

    def push(self, trials: Trials, summary: Json, advance: OnProgress) -> tuple[str, bool]:
        """Send a run's experiment. Return its id, and whether anything had to be sent."""
        figures = summary["metadata"]
        experiment, stored = self._reusable(figures["run"], trials) or (None, {})
        experiment = experiment or self._create(figures, trials)
        node_ids = {task: row["node_id"] for task, row in self._examples_of(experiment).items()}
        runs = self.phoenix.all_rows(f"experiments/{experiment['id']}/runs")
        run_ids = {(row["dataset_example_id"], row["repetition_number"]): row["id"] for row in runs}

        def complete(key: tuple[str, int]) -> bool:
            place = node_ids[key[0]], key[1]
            run_id = run_ids.get(place) or self._log_run(experiment["id"], *place, trials[key])
            return self._log_evaluations(run_id, trials[key], stored.get(key)) or key not in stored

        has_changed = False
        pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
        try:
            for was_sent in pool.map(complete, sorted(trials)):
                has_changed |= was_sent
                advance(1)
        finally:
            pool.shutdown(cancel_futures=True)
        # Last, so that an experiment that is half sent says so.
        if not summary.items() <= experiment.items():
            self.phoenix.call("PATCH", f"experiments/{experiment['id']}", summary)
            has_changed = True
        return experiment["id"], has_changed

    def _reusable(self, run: str, trials: Trials) -> tuple[Json, Stored] | None:
        """Return the run's experiment that can be completed, if any, and retire its others."""
        found = None
        for experiment in list(self.phoenix.all_rows(f"datasets/{self.id}/experiments")):
            if not is_ours(experiment) or experiment["metadata"].get("run") != run:
                continue
            has_results = experiment["successful_run_count"] + experiment["failed_run_count"]
            path = f"experiments/{experiment['id']}/json"
            rows = self.phoenix.call("GET", path) if has_results else []
            stored = {(row["input"].get("task_id"), row["repetition_number"]): row for row in rows}
            if found is None and self._can_complete(experiment, stored, trials):
                found = experiment, stored
            else:
                self._retire(experiment, rows)
        return found

    def _can_complete(self, experiment: Json, stored: Stored, trials: Trials) -> bool:
        examples = self._examples_of(experiment)
        return (
            experiment["repetitions"] == _repetitions(trials)
            and all(key in trials and self._fits(row, trials[key]) for key, row in stored.items())
            and all(
                task in examples and self.examples[task].items() <= examples[task].items()
                for task, _ in trials
            )
        )

    def _fits(self, stored: Json, trial: Trial) -> bool:
        names = {row["name"] for row in stored["annotations"] if is_ours(row)}
        return (
            stored["output"] == trial.output
            and stored["trace_id"] == self.targets[trial.subject].trace_id
            and names <= {evaluation.name for evaluation in trial.evaluations}
        )

    def _retire(self, experiment: Json, rows: list[Json]) -> None:
        """Delete an experiment, or mark it as outdated if others have evaluated it."""
        if all(is_ours(annotation) for row in rows for annotation in row["annotations"]):
            self.phoenix.delete(f"experiments/{experiment['id']}", delete_project=True)
            return
        body = {
            "name": f"{experiment['name']} (outdated)",
            "description": "Outdated, and kept for the evaluations that others added.",
            "metadata": {},
        }
        self.phoenix.call("PATCH", f"experiments/{experiment['id']}", body)

    def _examples_of(self, experiment: Json) -> dict[str, Json]:
        path, version = f"datasets/{self.id}/examples", experiment["dataset_version_id"]
        rows = self.phoenix.call("GET", path, version_id=version)["data"]["examples"]
        return {row["id"]: row for row in rows}

    def _create(self, figures: Json, trials: Trials) -> Json:
        made = self.phoenix.client.experiments.create(
            dataset_id=self.id,
            dataset_version_id=self.version_id,
            experiment_name=f"{figures['run']} (partly sent)",
            experiment_metadata={name: figures[name] for name in ("run", "evaluator")},
            repetitions=_repetitions(trials),
        )
        return dict(made)

    def _log_run(self, experiment_id: str, node_id: str, repetition: int, trial: Trial) -> str:
        target = self.targets[trial.subject]
        start = target.started_at
        return self.phoenix.client.experiments.log_run(
            experiment_id=experiment_id,
            dataset_example_id=node_id,
            repetition_number=repetition,
            output=trial.output,
            start_time=start,
            end_time=start + trial.duration,
            trace_id=target.trace_id,
        )["id"]

    def _log_evaluations(self, run_id: str, trial: Trial, stored: Json | None) -> bool:
        old = {row["name"]: row for row in stored["annotations"]} if stored else {}
        changes = [
            evaluation
            for evaluation in trial.evaluations
            if not (row := old.get(evaluation.name)) or not evaluation.equals(row, row["metadata"])
        ]
        for change in changes:
            self.phoenix.client.experiments.log_evaluation(
                experiment_run_id=run_id,
                name=change.name,
                metadata=change.metadata,
                **change.result,
            )
        return bool(changes)


def _repetitions(trials: Trials) -> int:
    return max(repetition for _, repetition in trials)
