"""Estimate a call's cost from its provider's list price, with the genai-prices package."""

from datetime import UTC, datetime
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version

from tracemart.errors import TracemartError


def list_prices_version() -> str:
    try:
        return version("genai-prices")
    except PackageNotFoundError as error:
        raise TracemartError(
            "The setting 'list_prices' needs the package genai-prices. Install tracemart with its "
            "extra 'prices'; in a checkout: pip install '.[prices]'"
        ) from error


def list_price(
    model: str, sent: int, cache_read: int, cache_write: int, received: int, called_at: datetime
) -> float:
    """Return a call's cost in dollars at the prices of its day. `sent` includes cached tokens.

    DuckDB lets no function return NULL, so an unlisted model or impossible counts give -1.
    """
    from genai_prices import Usage, calc_price

    if (known := _find_model(model)) is None or cache_read + cache_write > sent:
        return -1
    usage = Usage(
        input_tokens=sent,
        cache_read_tokens=cache_read,
        cache_write_tokens=cache_write,
        output_tokens=received,
    )
    time = called_at.replace(tzinfo=UTC)
    price = calc_price(usage, known[0], provider_id=known[1], genai_request_timestamp=time)
    return float(price.total_price)


@lru_cache(maxsize=1024)
def _find_model(model: str) -> tuple[str, str | None] | None:
    """Return the listed name and provider. LiteLLM and Inspect write both, as `openai/gpt-4o`."""
    from genai_prices import Usage, calc_price

    provider, _, name = model.partition("/")
    for candidate in ((model, None), (name, provider), (model.rpartition("/")[2], None)):
        try:
            calc_price(Usage(input_tokens=1), candidate[0], provider_id=candidate[1])
        except LookupError:
            continue
        return candidate
    return None
