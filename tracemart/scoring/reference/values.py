"""Read typed values from a parsed reference file, with errors that say what was expected."""

from collections.abc import Collection, Mapping, Sequence

from .errors import InvalidReference, Location, describe, suggest

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def unexpected_value(what: str, value: object, location: Location) -> InvalidReference:
    return InvalidReference(location, f"Expected {what}, but found {describe(value)}.")


def read_text(value: object, location: Location) -> str:
    """Return a name. A whole number counts, since YAML reads an unquoted `2024` as one."""
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str) or not value.strip():
        what = "a name (put it in quotes if YAML reads it otherwise)"
        raise unexpected_value(what, value, location)
    return value.strip()


def read_list(value: object, location: Location, what: str = "a list") -> Sequence[object]:
    if not isinstance(value, list | tuple):
        raise unexpected_value(what, value, location)
    return value


def read_names(value: object, location: Location) -> tuple[str, ...]:
    """Return a list's names without repeats. A single name may stand for a list of one."""
    if isinstance(value, str):
        return (read_text(value, location),)
    names = read_list(value, location, "a list of names")
    return tuple(dict.fromkeys(read_text(name, (*location, i)) for i, name in enumerate(names)))


def read_mapping(value: object, location: Location, what: str) -> Mapping[str, object]:
    if not isinstance(value, Mapping):
        raise unexpected_value(what, value, location)
    return {str(key): item for key, item in value.items()}


def read_count(value: object, location: Location, least: int) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise unexpected_value(f"a whole number, {least} or more", value, location)
    return value


def read_switch(value: object, location: Location) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and value.lower() in _SWITCHES:
        return _SWITCHES[value.lower()]
    raise unexpected_value("true or false", value, location)


def read_choice(value: object, location: Location, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InvalidReference(
            location, f"'{location[-1]}' can't be {describe(value)}. {suggest(value, choices)}"
        )
    return value


def check_keys(mapping: Mapping[str, object], location: Location, valid: Collection[str]) -> None:
    for key in mapping:
        if key not in valid:
            raise InvalidReference(
                (*location, key), f"Unknown key {describe(key)}. {suggest(key, valid)}"
            )
