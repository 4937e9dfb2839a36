"""The commands that change or show a chat's subscriptions."""

from __future__ import annotations

import re

import sqlalchemy as sa

from harvester.alerts.phrases import Keyword
from harvester.alerts.telegram import outbox
from harvester.alerts.telegram.chats import Chats, term_id
from harvester.alerts.watchlist import Watchlist

MOST_TERMS = 200
LONGEST_TERM = 100
HELP = """\
I send you each new article that mentions something you follow.

/add TERM, TERM - follow keywords or companies
/remove TERM, TERM - stop following them
/list - what you follow
/s KEYWORD - the companies that go with a keyword
/stop - stop following everything
/help - this message

A listed company's name, alias or ticker follows that company. Put a term in "quotes" to \
follow the word itself."""

_TERM = re.compile(r' *["“„][^"“”\n]+["“”]|[^,，、\n]+')


class Commands:
    """Carries out a command in a transaction, and says what to reply."""

    def __init__(self, chats: Chats, watchlist: Watchlist) -> None:
        self._chats = chats
        self._watchlist = watchlist

    def run(self, connection: sa.Connection, chat: int, command: str, argument: str) -> str | None:
        """Return the reply, or None for a command that is not this bot's."""
        if command in ("add", "remove", "s") and not Keyword(argument):
            return f"Give a keyword or a company, as in: /{command} battery"
        match command:
            case "add":
                return self._add(connection, chat, argument)
            case "remove":
                return self._remove(connection, chat, argument)
            case "list":
                terms = sorted(self._chats.terms(connection, chat).values())
                return "\n".join(_label(*term) for term in terms) or "You follow nothing. Try /add."
            case "stop":
                self._chats.remove(connection, chat, list(self._chats.terms(connection, chat)))
                outbox.clear(connection, chat)
                return "Stopped. You follow nothing now."
            case "help" | "start":
                return HELP
        return None

    def _add(self, connection: sa.Connection, chat: int, argument: str) -> str:
        followed = set(self._chats.terms(connection, chat))
        lines = []
        for term in (term for typed in self._split(argument) for term in self._meanings(typed)):
            if term_id(*term) in followed:
                lines.append(f"Already following {_label(*term)}")
            elif len(term[0]) > LONGEST_TERM and not term[1]:
                lines.append(f"Not added: a keyword has at most {LONGEST_TERM} characters.")
            elif len(followed) >= MOST_TERMS:
                lines.append(f"Not added, from {term[0]} on: the limit is {MOST_TERMS} terms.")
                break
            else:
                self._chats.add(connection, chat, *term)
                followed.add(term_id(*term))
                lines.append(f"Following {_label(*term)}")
        return "\n".join(lines)

    def _remove(self, connection: sa.Connection, chat: int, argument: str) -> str:
        followed = self._chats.terms(connection, chat)
        # Also as /list shows them, whatever the watchlist has come to say since.
        shown = {key: term_id(term, False) for key, (term, _) in followed.items()}
        whole = term_id(argument, False) in shown.values()
        lines = []
        for typed in [argument] if whole else self._split(argument):
            meant = [term_id(*term) for term in self._meanings(typed)]
            ids = [key for key in meant if key in followed] or [
                key for key in followed if shown[key] == term_id(typed, False)
            ]
            self._chats.remove(connection, chat, ids)
            lines += [f"Removed {_label(*followed.pop(key))}" for key in ids]
            if not ids:
                lines.append(f"You do not follow {typed}. See /list.")
        return "\n".join(lines)

    def _split(self, argument: str) -> list[str]:
        """Split at commas and line ends, but not in "Tesla, Inc."."""
        terms: list[str] = []
        for line in argument.splitlines():
            line = " ".join(line.split())
            terms += [line] if self._watchlist.look_up(line) else _TERM.findall(line)
        return list(dict.fromkeys(term.strip() for term in terms if Keyword(term)))

    def _meanings(self, typed: str) -> list[tuple[str, bool]]:
        companies = [(name, True) for name in self._watchlist.look_up(typed)]
        return companies or [(typed.strip('"“”„'), False)]


def _label(term: str, is_company: bool) -> str:
    return f"{term} (company)" if is_company else term
