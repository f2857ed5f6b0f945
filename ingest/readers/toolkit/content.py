"""Extract the text from a message's content blocks, in any provider's form."""

import json
import re
from functools import lru_cache

from ...decode.values import as_text
from .fields import Object, as_object, find, first

_TEXT_TYPES = ("", "text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal")
_REASONING_TYPES = ("reasoning", "thinking", "ReasoningContent")
_MEDIA = re.compile(r"image|audio|video|document|file|blob|binary|uri|inline_?data", re.IGNORECASE)
_MEDIA_TYPE_KEYS = (
    *("mime_type", "media_type", "mediaType", "source.media_type", "inline_data.mime_type"),
    "inlineData.mimeType",
)
_ADDRESS_KEYS = ("image_url.url", "image_url", "image.image.url", "url", "uri", "source.url")
_STARTS_AS_JSON = re.compile(r'\s*+(?:[\[\s]*+\{\s*+"|\[\s*+["\d\[]|"(?!"))')
_ESCAPE_START = re.compile(r"\\u")
# JSON would have doubled this backslash, so the text only starts like JSON.
_WINDOWS_PATH = re.compile(r':(?<=\b[A-Za-z]:)\\(?:[^"\\/bfnrtu]|u[g-z])')
_ESCAPES = re.compile(r"(\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4})*+)")
# Everything up to the next string with an escape, and that string, even if it was cut off.
_UP_TO_ESCAPE = re.compile(
    r'((?:[^"]++|"(?:[^"\\]++|\\(?!\\?u).)*+")*+)((?:"(?:[^"\\]++|\\.)*+"?)?)', re.DOTALL
)


def text_of(content: object) -> str:
    """Return the plain text of a string, or of a list of strings and text blocks."""
    if isinstance(content, str):
        return content
    parts = (
        part.get("text") if isinstance(part, dict) else part
        for part in (content if isinstance(content, list) else [content])
    )
    return "\n".join(part for part in parts if isinstance(part, str))


def rendered(content: object) -> str:
    """Return all of the content as text. Media become a short note, and other data becomes JSON."""
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content]
    texts = [block if isinstance(block, str) else known_text(block) for block in blocks]
    if None in texts or (len(blocks) > 1 and all(isinstance(block, str) for block in blocks)):
        return as_text(content) or ""
    return "\n".join(filter(None, texts))


def unescaped(text: str, *, is_deep: bool = True) -> str:
    """Return JSON text with characters in place of its Unicode escapes, and other text as it is.

    With `is_deep`, so is JSON that stands inside one of its strings, which changes that value.
    """
    # The search for one character is much the fastest, and rules out most texts.
    if "\\" not in text or not _STARTS_AS_JSON.match(text):
        return text
    return _unescaped_json(text, is_deep)


@lru_cache(maxsize=16)  # A tool's result comes again in the next call's history.
def _unescaped_json(text: str, is_deep: bool) -> str:
    if not _ESCAPE_START.search(text) or _WINDOWS_PATH.search(text):
        return text
    if "\\\\u" not in text:  # Then no string holds JSON with escapes, and the strings don't matter.
        parts = _ESCAPES.split(text)
        parts[1::2] = map(_characters, parts[1::2])
        return "".join(parts)

    def rewritten(found: re.Match[str]) -> str:
        try:
            value = json.loads(found[2])
            value.encode()  # half of a surrogate pair is no character
        except ValueError:
            return found[0]
        return found[1] + json.dumps(unescaped(value) if is_deep else value, ensure_ascii=False)

    return _UP_TO_ESCAPE.sub(rewritten, text)


@lru_cache(maxsize=4096)
def _characters(escapes: str) -> str:
    text = json.dumps(json.loads(f'"{escapes}"'), ensure_ascii=False)[1:-1]
    # Half of a surrogate pair is no character, so it stays an escape.
    return text.encode(errors="backslashreplace").decode()


def type_of(block: Object) -> str:
    return str(block.get("type") or block.get("kind") or "")


def reasoning_in(block: Object) -> str | None:
    """Return a reasoning block's text, which is empty if encrypted, or None for another block."""
    if block.get("thought") is True or type_of(block).endswith(_REASONING_TYPES):
        keys = ("summary",) if block.get("redacted") else ("thinking", "reasoning", "text")
        return text_of(first(block, *keys) or block.get("content") or block.get("summary"))
    if "reasoningContent" in block:  # Bedrock
        return text_of(find(block, "reasoningContent.reasoningText.text"))
    return None


def known_text(value: object) -> str | None:
    """Return the text of a text block, a note for a block of media, or None for anything else."""
    block = as_object(value)
    kind = type_of(block)
    filled = [key for key, member in block.items() if member is not None]
    if kind in _TEXT_TYPES and (kind or filled == ["text"] or "thought_signature" in filled):
        return text_of(first(block, "text", "content", "refusal"))
    if filled == ["json"]:  # Bedrock
        return as_text(block["json"])
    # A tool's own data may have a type such as "file" too, with fields that must not be lost.
    label = kind or (filled[0] if len(filled) == 1 and as_object(block[filled[0]]) else "")
    if (media := _MEDIA.search(label)) and (not kind or _holds_media(block)):
        address = find(block, *_ADDRESS_KEYS)
        is_link = isinstance(address, str) and "://" in address[:12]
        detail = address if is_link else find(block, *_MEDIA_TYPE_KEYS)
        return f"[{media[0].lower()}: {detail}]" if detail else f"[{media[0].lower()}]"
    return None


def _holds_media(block: Object) -> bool:
    signs = ("source", "data", "url", "uri", "file_id", "file_data", "image_url", "modality")
    return find(block, type_of(block), *signs, *_MEDIA_TYPE_KEYS) is not None
