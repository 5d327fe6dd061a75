"""The arguments of every command."""

import argparse
from typing import Any

from phonolid.core.text import user_path

_DATA = "a manifest, a folder with a subfolder for each language, or a Kaldi data directory"
_AUDIO_USAGE = "%(prog)s [options] [MODEL] AUDIO..."
_MODEL = "a model's folder, or ready or ready-fast for a shipped one"

_FORMATS = ("text", "tsv", "csv", "jsonl", "json", "rttm", "textgrid", "audacity", "webvtt", "vtt")
_LIMITS = {
    "megabytes": "of an upload (default: 50)",
    "seconds": "of an upload (default: 600)",
    "connections": "uploads and live calls at once (default: 64)",
    "idle-seconds": "that a client may send nothing (default: 20)",
}


class _Version(argparse.Action):
    """Prints the version. argparse's own action would look it up for every command, which is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"phonolid {version('phonolid')}")
        parser.exit()


def positive(text: str) -> int:
    """An argument as a whole number above 0. argparse puts the names of these converters in its messages."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def channel(text: str) -> int:
    """`A`, `B` or a number, as a channel's number from 0."""
    from phonolid.corpus.manifest import parse_channel

    return parse_channel(text)


def languages(text: str) -> list[str]:
    """`A,B` as a list."""
    from phonolid.inference.candidates import parse_languages

    return parse_languages(text)


def priors(text: str) -> dict[str, float]:
    """`A=P,B=Q` as a prior for each language."""
    from phonolid.inference.candidates import parse_priors

    return parse_priors(text)


def parser() -> argparse.ArgumentParser:
    """The parser of all commands. A command's arguments are named as the parameters of its module's `main`."""
    top = argparse.ArgumentParser(prog="phonolid", description="Identify the language spoken in recordings.")
    top.add_argument("--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="print the version")
    commands = top.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def options(*parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        return argparse.ArgumentParser(add_help=False, parents=parents)

    channels, cores, levels, as_json, raw = (options() for _ in range(5))
    channels.add_argument("--channel", type=channel, help="A, B or a number from 0 (default: each that differs)")
    cores.add_argument("--cores", type=positive, metavar="N", help="default: all that may be used")
    levels.add_argument("--level", choices=["language", "dialect"], help="default: dialect if there is one language")
    as_json.add_argument("--json", action="store_true", help="print JSON")
    raw.add_argument("--raw", metavar="FORMAT:RATE", help="of audio with no header, such as mulaw:8000 or s16le:16000")
    processing = options(channels, cores)

    answering = options(levels)
    answering.add_argument(
        "--languages",
        type=languages,
        default=[],
        metavar="A,B",
        help="the answer is among these; with `other`, the rest are unknown",
    )
    answering.add_argument("--priors", type=priors, default={}, metavar="A=P,B=Q", help="the others share what is left")
    answering.add_argument("--min-confidence", type=float, default=0, metavar="P", help="below this, say unknown")
    listing, beginning = options(), options()
    listing.add_argument("--top", type=positive, metavar="K", help="languages to list (default: 3, or all in JSON)")
    beginning.add_argument("--max-seconds", type=float, metavar="S", help="listen to the first S seconds of speech")

    reading = options()
    reading.add_argument("--allow-commands", action="store_true", help="run the commands in a Kaldi wav.scp")

    validate = commands.add_parser(
        "validate", parents=[processing, reading], help="find the faults in labelled recordings"
    )
    validate.add_argument("data", type=user_path, metavar="DATA", help=_DATA)

    train = commands.add_parser("train", parents=[processing, reading], help="train a model on labelled recordings")
    train.add_argument("data", type=user_path, nargs="?", metavar="DATA", help=_DATA)
    train.add_argument("--out", type=user_path, required=True, metavar="MODEL", help="the folder for the model")
    train.add_argument(
        "--preset", choices=["pretrained", "scratch"], default="pretrained", help="scratch downloads no model"
    )
    train.add_argument(
        "--encoder", metavar="NAME", help="one Whisper model's hub name or folder (default: base, and then small)"
    )
    train.add_argument(
        "--from", dest="start_from", metavar="MODEL", help="add DATA or --text to this model, such as ready"
    )
    train.add_argument(
        "--text", type=user_path, metavar="FOLDER", help="learn languages from plain text, such as FOLDER/de.txt"
    )

    train.add_argument("--skip-faulty", action="store_true", help="leave out and list rows that cannot be read")

    listening = options(raw, processing)
    listening.add_argument(
        "arguments",
        nargs="+",
        metavar="[MODEL] AUDIO",
        help=f"{_MODEL} (default: ready); then files, folders of them, manifests, or - for standard input",
    )

    identify = commands.add_parser(
        "identify",
        parents=[listening, answering, listing, beginning],
        usage=_AUDIO_USAGE,
        help="tell the language of recordings",
    )
    identify.add_argument("--format", choices=_FORMATS, type=str.lower, help="default: text, or by the ending of --out")
    identify.add_argument(
        "--json", action="store_const", dest="format", const="json", help="the same as --format jsonl"
    )
    identify.add_argument("--out", type=user_path, metavar="FILE", help="write there; the same command resumes")
    identify.add_argument("--timeline", action="store_true", help="show where the language changes")
    identify.add_argument("--explain", action="store_true", help="show the n-grams that weighed most")

    phones = commands.add_parser(
        "phones", parents=[listening], usage=_AUDIO_USAGE, help="write down the phones of recordings"
    )
    phones.add_argument(
        "--format", choices=["text", "json", "ctm", "textgrid", "lattice"], default="text", type=str.lower
    )
    phones.add_argument("--json", action="store_const", dest="format", const="json", help="the same as --format json")
    phones.add_argument("--out", type=user_path, metavar="FOLDER", help="write a file for each recording there")
    phones.add_argument("--tokenizer", metavar="NAME", help="one that `info` lists (default: the first)")

    evaluate = commands.add_parser(
        "evaluate",
        parents=[processing, as_json, answering, beginning, reading],
        help="measure a model on labelled recordings",
    )
    evaluate.add_argument("model", metavar="MODEL", help=_MODEL)
    evaluate.add_argument("data", type=user_path, metavar="DATA", help=_DATA)
    evaluate.add_argument(
        "--include-seen", action="store_true", help="also count recordings and speakers that it was trained on"
    )

    evaluate.add_argument("--precision", type=float, metavar="P", help="find the threshold for it, such as 0.98")
    evaluate.add_argument("--out", type=user_path, metavar="FILE", help="write a table with a row for each recording")

    audit = commands.add_parser(
        "audit", parents=[processing, as_json, levels, reading], help="find the rows whose labels look wrong"
    )
    audit.add_argument("data", type=user_path, metavar="DATA", help=_DATA)
    audit.add_argument("--model", default="ready-fast", help=f"{_MODEL} (default: ready-fast)")
    audit.add_argument("--out", type=user_path, metavar="FILE", help="write a table of all rows")

    one_model = options()
    one_model.add_argument("model", nargs="?", default="ready", metavar="MODEL", help=f"{_MODEL} (default: ready)")

    listen = commands.add_parser(
        "listen",
        parents=[one_model, raw, channels, as_json, answering, listing],
        help="tell the language of live audio on standard input",
    )
    listen.add_argument("--error-rate", type=float, default=0.02, metavar="P", help="of sure answers (default: 0.02)")

    serve = commands.add_parser("serve", parents=[one_model, cores], help="answer over HTTP and WebSocket")
    serve.add_argument("--host", default="127.0.0.1", help="any but a loopback address needs a token")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000; with 0, any that is free")
    serve.add_argument("--token", help="default: PHONOLID_TOKEN, which other users of the machine cannot see")
    for name, meaning in _LIMITS.items():
        serve.add_argument(
            f"--max-{name}",
            dest=name.replace("-", "_"),
            type=positive,
            default=argparse.SUPPRESS,
            metavar="N",
            help=meaning,
        )

    commands.add_parser("info", parents=[one_model, as_json], help="show what a model is, and how it was made")

    score = commands.add_parser("score", help="measure anyone's scores in NIST's trial format")
    score.add_argument("key", type=user_path, metavar="KEY", help="one of NIST's keys from 1996 to 2007, or a manifest")
    score.add_argument(
        "scores", type=user_path, metavar="SCORES", help="lines of: test target condition segment t|f score"
    )
    score.add_argument("--json", action="store_true", help="print a line of JSON for each result")

    run = commands.add_parser("run", help="run an experiment of the recipe in the current folder")
    run.add_argument("experiment", metavar="EXPERIMENT", help="a key under `experiments:`")
    run.add_argument("options", nargs=argparse.REMAINDER, help="passed on to Snakemake")

    job = commands.add_parser("job", help="run one job of the recipe alone, as the end of its log says")
    job.add_argument("file", type=user_path, metavar="FILE", help="the job's file, in exp/jobs")
    job.add_argument("--debug", action="store_true", help="start Python's debugger where it fails")
    return top


def parse_arguments() -> dict[str, Any]:
    """The arguments in `sys.argv`, by name. Options may stand among the recordings, which argparse cannot bear."""
    top = parser()
    known, left_over = top.parse_known_args()
    if left_over and "arguments" not in known:
        top.error(f"unrecognized arguments: {' '.join(left_over)}")
    if left_over:
        rest = argparse.ArgumentParser(prog=f"phonolid {known.command}", usage=_AUDIO_USAGE)
        rest.add_argument("arguments", nargs="*")
        known.arguments += rest.parse_args(left_over).arguments
    return vars(known)
