"""Manifests of JSON lines, as NeMo, lhotse and Hugging Face write them, in the cells of our own."""

import json
from collections.abc import Mapping
from typing import Any

# For each of our columns, the keys that may hold it. The first that a line has is taken.
_KEYS = {
    "path": ("path", "audio_filepath", "file_name", "audio", "file"),
    "language": ("language", "lang", "source_lang", "locale", "label"),
    "speaker": ("speaker", "speaker_id", "client_id"),
    "text": ("text", "sentence", "transcription"),
    **{name: (name,) for name in ("call", "phones", "gender", "collection", "split", "channel", "start", "end", "id")},
}


def cells_of(line: str) -> dict[str, str]:
    """A line's values by our columns. Raises ValueError if it is none of those tools' entries."""
    try:
        entry = json.loads(line)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"is not a line of JSON: {getattr(error, 'msg', 'it is nested too deeply')}") from None
    if not isinstance(entry, dict):
        raise ValueError("is not a JSON object. Write one for each recording, each on a line of its own")
    try:
        entry = {key.lower(): value for key, value in entry.items()}
        entry = _from_lhotse(entry) if {"recording", "sources", "recording_id", "tracks"} & set(entry) else entry
        return _cells(entry)
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"has a value that is missing or of the wrong sort ({error})") from None


def _cells(entry: Mapping[str, Any]) -> dict[str, str]:
    values = {
        column: next((entry[key] for key in keys if entry.get(key) not in (None, "")), None)
        for column, keys in _KEYS.items()
    }
    if isinstance(values["path"], dict):
        values["path"] = values["path"].get("path")
    if (offset := entry.get("offset")) is not None:
        # With no offset, NeMo's duration is only the rounded length of the file.
        duration = entry.get("duration")
        values |= {"start": offset, "end": round(float(offset) + float(duration), 6) if duration else None}
    if nested := [column for column, value in values.items() if isinstance(value, list | dict)]:
        raise ValueError(f"its {nested[0]} is not one text or number")
    return {column: str(value).strip() for column, value in values.items() if value is not None}


def _from_lhotse(entry: Mapping[str, Any]) -> dict[str, Any]:
    """The entry of a cut, or of a recording."""
    if "tracks" in entry or not {"recording", "sources"} & set(entry):
        if set(_KEYS["path"]) & set(entry):
            return dict(entry)
        raise ValueError("names no one recording. From lhotse, give cuts that are not mixed, or recordings")
    recording, supervisions = entry.get("recording", entry), entry.get("supervisions", [])
    channel = entry.get("channel") if isinstance(entry.get("channel"), int) else None
    sources = [each for each in recording["sources"] if channel is None or channel in each["channels"]]
    if len(sources) != 1 or sources[0]["type"] != "file" or recording.get("transforms"):
        raise ValueError("its audio is not one plain file. Commands are never run, and addresses never fetched")
    found = {
        "id": entry["id"],
        "path": sources[0]["source"],
        "offset": entry.get("start"),
        "duration": entry["duration"],
    }
    if channel is not None and len(sources[0]["channels"]) > 1:
        found["channel"] = sources[0]["channels"].index(channel)
    for name in ("language", "speaker", "gender"):
        values = {each[name] for each in supervisions if each.get(name)}
        if len(values) > 1 and name == "language":
            raise ValueError("its supervisions differ in language. Trim the cuts to their supervisions first")
        found[name] = values.pop() if len(values) == 1 else None
    return found | {"text": " ".join(each.get("text") or "" for each in supervisions).strip()}
