"""Every command and flag. `run` names the module and function that carry a command out."""

import argparse
from pathlib import Path
from typing import Any

SEVERITIES = ("critical", "warning", "info")


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(
        prog="deskhand", description="Run a product through its REST API, by chat."
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")
    for add in (_serving, _jobs, _keys, _schedules, _operating, _packs, _evals):
        add(commands)
    return root


def _command(commands: Any, name: str, run: str, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=run)
    return command


def _serving(commands: Any) -> None:
    serve = _command(commands, "serve", "serve:serve", "serve the API and the console")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 takes a free one")
    serve.add_argument("--no-worker", action="store_true", help="leave background runs to `deskhand worker`")
    _command(commands, "link", "serve:link", "print a single-use sign-in link for the console")
    worker = _command(commands, "worker", "serve:worker", "run background work, without HTTP")
    worker.add_argument(
        "--port", type=int, help="answer /healthz, /readyz and /metrics here; default: nowhere"
    )
    worker.add_argument("--host", default="127.0.0.1", help="for --port; default: %(default)s")


def _jobs(commands: Any) -> None:
    chat = _command(commands, "chat", "terminal.chat:chat", "chat in the terminal")
    chat.add_argument("message", nargs="?", help="send this, print the answer and exit")
    chat.add_argument("--file", type=Path, action="append", default=[], help="attach a file; may be repeated")
    chat.add_argument("--chat", metavar="ID", help="go on with an earlier chat")
    diagnose = _command(commands, "diagnose", "terminal.jobs:diagnose", "check a channel's set-up")
    diagnose.add_argument("id", metavar="ID", help="a channel's ID or name, or `all`")
    diagnose.add_argument(
        "--fail-on", choices=SEVERITIES, help="exit with 1 on a finding this severe or worse"
    )
    importing = _command(
        commands, "import", "terminal.jobs:import_file", "preview a sheet's rows, then write them"
    )
    importing.add_argument("file", type=Path, metavar="FILE")
    importing.add_argument("--resource", help="default: the one whose columns fit best")
    importing.add_argument(
        "--map", default="", metavar="TEXT", help="""as in /import: 'title="Topic" state:="live"'"""
    )
    for job in (chat, importing):
        where = job.add_mutually_exclusive_group(required=job is importing)
        where.add_argument("--channel", metavar="ID", help="the channel to work on")
        where.add_argument("--select", metavar="CHANNELS", help="several, as in /select: 1004-1023")
        job.add_argument("--yes", "-y", action="store_true", help="approve without asking")
    for job in (chat, diagnose, importing):
        job.add_argument("--environment", metavar="NAME", help="default: the pack's first")
        job.add_argument("--language", choices=("en", "ko"), help="default: the locale's; en with --json")
        job.add_argument("--json", action="store_true", help="print JSON, for scripts")
        job.add_argument("--save", type=Path, metavar="DIR", help="save reports and exports into this folder")
        job.add_argument("--url", help="a running server; its API key is read from DESKHAND_API_KEY")
    chats = _command(commands, "chats", "terminal.chats:chats", "list your chats, and mark the unread ones")
    chats.add_argument("--unread", action="store_true", help="only the unread ones")
    chats.add_argument("--language", choices=("en", "ko"), help="default: the locale's; en with --json")
    chats.add_argument("--json", action="store_true", help="print JSON, for scripts")
    chats.add_argument("--url", help="a running server; its API key is read from DESKHAND_API_KEY")
    sheet = _command(commands, "sheet", "sheet:sheet", "show how a spreadsheet or a document is read")
    sheet.add_argument("file", type=Path, metavar="FILE")
    sheet.add_argument("--language", choices=("en", "ko"), help="default: the locale's; en with --json")
    for reader in (chat, importing, sheet):
        reader.add_argument("--encoding", metavar="NAME", help="of text files; default: detected")
    sheet.add_argument("--json", action="store_true", help="print JSON, with every row")


def _keys(commands: Any) -> None:
    keys = commands.add_parser("keys", help="manage API keys").add_subparsers(required=True, metavar="ACTION")
    create = _command(keys, "create", "keys:create", "print a new API key")
    create.add_argument("user", metavar="USER")
    grants = create.add_mutually_exclusive_group(required=True)
    grants.add_argument("--channel", metavar="ID", nargs="+", action="extend", help="may be repeated")
    grants.add_argument("--all-channels", action="store_true")
    create.add_argument(
        "--role", choices=("viewer", "editor", "admin"), default="editor", help="default: editor"
    )
    create.add_argument("--days", type=float, help="expire after this many days")
    create.add_argument(
        "--propose-only", action="store_true", help="for an agent: the key can never approve a change"
    )
    create.add_argument(
        "--for",
        dest="person",
        metavar="USER",
        help="the person who uses the key, and so cannot be the second approver of its proposals",
    )
    _command(keys, "list", "keys:show", "list the keys").add_argument("--json", action="store_true")
    expire = _command(keys, "expire", "keys:expire", "set when a key stops working")
    expire.add_argument("--days", type=float, default=0, help="from now; default: at once")
    for command in (expire, _command(keys, "revoke", "keys:revoke", "end a key for good")):
        command.add_argument("id", metavar="ID", help="from `deskhand keys list`")


def _schedules(commands: Any) -> None:
    schedules = commands.add_parser("schedules", help="list or stop any user's schedules").add_subparsers(
        required=True, metavar="ACTION"
    )
    show = _command(schedules, "list", "schedules:show", "list every user's schedules")
    show.add_argument("--user", metavar="USER", help="only this owner's")
    show.add_argument("--json", action="store_true", help="print JSON, for scripts")
    stop = _command(schedules, "stop", "schedules:stop", "stop a schedule, or all of one user's")
    which = stop.add_mutually_exclusive_group(required=True)
    which.add_argument("id", nargs="?", metavar="ID", help="from `deskhand schedules list`")
    which.add_argument("--user", metavar="USER", help="every schedule of this owner, such as oidc:mina")


def _operating(commands: Any) -> None:
    doctor = _command(
        commands, "doctor", "doctor.command:doctor", "try the model, the stores and the pack's API"
    )
    doctor.add_argument("--channel", metavar="ID", help="the channel to read from; default: the first listed")
    doctor.add_argument("--json", action="store_true", help="print JSON, for scripts")
    for command in (
        _command(
            commands, "backup", "backup.command:backup", "write the database and the files to one ZIP file"
        ),
        _command(commands, "restore", "backup.command:restore", "fill empty stores from a backup"),
    ):
        command.add_argument("file", type=Path, metavar="FILE")
    move = _command(commands, "move", "backup.command:move", "copy a data folder to PostgreSQL and S3")
    move.add_argument("folder", type=Path, nargs="?", metavar="DIR", help="default: DESKHAND_DATA_DIR")


def _packs(commands: Any) -> None:
    pack = commands.add_parser("pack", help="start or check a pack").add_subparsers(
        required=True, metavar="ACTION"
    )
    init = _command(pack, "init", "pack:run_init", "start a read-only pack from an OpenAPI file")
    init.add_argument("spec", type=Path, metavar="SPEC")
    check = _command(pack, "check", "pack:run_check", "find a pack's faults")
    check.add_argument(
        "--call", metavar='"METHOD /path"', help="say whether this call would be allowed, and why"
    )
    check.add_argument("--live", action="store_true", help="also read each resource from the API")
    check.add_argument("--channel", metavar="ID", help="for --live; default: the first that is listed")
    check.add_argument("--environment", metavar="NAME", help="for --live; default: the pack's first")
    for command in (init, check):
        command.add_argument("folder", type=Path, metavar="DIR")


def _evals(commands: Any) -> None:
    add = _command(
        commands, "eval", "evals.command:evaluate", "run the pack's cases against the model"
    ).add_argument
    add("--only", metavar="ID", nargs="+", action="extend", default=[], help="these cases; * is a wildcard")
    add("--threshold", metavar="SHARE", default="0.9", help="of cases that must pass; default: %(default)s")
    add("--min", metavar="METRIC=N", action="append", default=[], help="a floor for a judged metric's mean")
    add("--repeat", metavar="N", type=int, default=1, help="run each case N times, and report the spread")
    add("--no-judge", action="store_true", help="checklists only")
    add("--environment", metavar="NAME", help="default: the pack's first")
    add("--timeout", metavar="SECONDS", type=float, default=600, help="for each case; default: %(default)s")
    add("--out", metavar="FILE", type=Path, help="write the results here, as JSON")
    add("--json", action="store_true", help="print JSON, for scripts")
    add("--compare", metavar=("BEFORE", "AFTER"), nargs=2, type=Path, help="compare two results; run nothing")
