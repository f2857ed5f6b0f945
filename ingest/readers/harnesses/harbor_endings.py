"""Tell how a Harbor trial ended, and whether its agent and its tests ever ran."""

import re

from ...decode.values import as_label, as_text
from ...rows import Session
from ...source import Source
from ..toolkit.errors import error_text
from ..toolkit.fields import Object, as_object, objects_in
from .terminal_output import failure_to_grade, failure_to_start
from .trials import may_never_have_run, note_failed_grader, note_failed_start, output_in

_LIMITS = frozenset(
    {
        *("AgentTimeoutError", "ContextWindowExceededError", "ContextLengthExceededError"),
        *("OutputTokenExceededError", "OutputLengthExceededError", "BudgetExceededError"),
    }
)
# Harbor 0.26 holds a trial's reward to be invalid after any of these (its error_policy.py).
_INFRASTRUCTURE = frozenset(
    {
        # The sandbox.
        *("EnvironmentStartTimeoutError", "SandboxBuildFailedError", "AgentSetupTimeoutError"),
        *("HealthcheckError", "SandboxLikelyOutOfMemoryError", "MemoryLimitExceededError"),
        *("SSHAccessError", "GKEExecStreamClosedError", "GKEPodNotFoundError"),
        *("RuntimeRequestError", "AddTestsDirError", "DownloadVerifierDirError"),
        # The model's provider.
        *("ApiError", "ApiRateLimitError", "ApiInternalServerError", "ApiOverloadedError"),
        *("ApiConnectionClosedError", "ApiResponseStalledError", "UnknownApiError"),
        *("NetworkConnectionError", "ApiConnectionError", "ApiUsageLimitError", "RateLimitError"),
        *("InternalServerError", "ServiceUnavailableError", "APIConnectionError", "APIError"),
        *("Timeout", "BadRequestError", "UnprocessableEntityError", "APIResponseValidationError"),
        # The verifier.
        *("VerifierTimeoutError", "RewardFileNotFoundError", "RewardFileEmptyError"),
        *("VerifierOutputParseError", "RegradeError"),
        # The job's own configuration, or its being stopped.
        *("UnsupportedModelParametersError", "UnsupportedParamsError", "AgentAuthenticationError"),
        *("ModelNotFoundError", "ApiProviderResourceNotFoundError", "AuthenticationError"),
        *("PermissionDeniedError", "NotFoundError", "ServiceOperationsUnsupportedError"),
        *("VercelScopeError", "DspyImportError", "MissingExtraError", "CancelledError"),
    }
)
# An agent's output is saved under its own name, and by older versions for each command.
_AGENTS_OUTPUT = re.compile(r"agent/(?:[^/]+|command-(\d{1,6})/stdout)\.txt")
_QUOTED_OUTPUT = re.compile(r"^std(?:out|err): (?:None$)?", re.MULTILINE)


def set_ending(source: Source, session: Session, trial: Object) -> None:
    """Set the ending and the evidence. The session must have its verdict, steps and usage."""
    parts = (trial, *objects_in(trial.get("step_results")))
    errors = [error for part in parts if (error := as_object(part.get("exception_info")))]
    names = [as_label(error.get("exception_type")) or "Exception" for error in errors]
    outage = next((name for name in names if name in _INFRASTRUCTURE), None)
    session.end_detail = outage or next(iter(names), None)
    if outage:
        session.end_reason = "infrastructure"
        session.evidence.pop("agent_never_ran", None)
    elif session.end_detail:
        session.end_reason = "budget_limit" if session.end_detail in _LIMITS else "crashed"
    else:
        session.end_reason = "completed"
    ending = errors[names.index(session.end_detail)] if session.end_detail else {}
    message = as_text(ending.get("exception_message"))
    session.end_error = error_text(message)
    if not outage and may_never_have_run(session):
        _note_agent(source, session, trial, message or "")
    if not session.verdict and not any(score.name == "tests" for score in session.scores):
        names = ["verifier/test-stdout.txt", "verifier/test-stderr.txt"]
        output = "\n".join(output_in(source, name) for name in names)
        was_cut_short = outage == "VerifierTimeoutError"
        note_failed_grader(session, failure_to_grade(output, was_cut_short=was_cut_short))


def _note_agent(source: Source, session: Session, trial: Object, error_message: str) -> None:
    is_untimed = "agent_execution" in trial and not trial["agent_execution"]
    has_results = trial.get("step_results") or trial.get("verifier_result")
    if session.end_detail and is_untimed and not has_results:
        evidence = f"The trial ended with {session.end_detail} before Harbor started the agent."
        session.evidence["agent_never_ran"] = evidence
        return
    found = filter(None, map(_AGENTS_OUTPUT.fullmatch, source.companions))
    numbers = {match[0]: int(match[1] or -1) for match in found}
    # Commands before the last only prepare for it.
    names = [name for name, number in numbers.items() if number in (-1, max(numbers.values()))]
    outputs = [output_in(source, name) for name in names]
    outputs.append("\n".join(_QUOTED_OUTPUT.split(error_message)[1:]))
    note_failed_start(session, next(filter(None, map(failure_to_start, outputs)), None))
