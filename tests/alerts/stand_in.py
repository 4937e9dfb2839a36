"""A local stand-in for the Telegram Bot API, which refuses what is past its published limits."""

import json
import math
import threading
import time
from collections import defaultdict, deque

from tests.localsite import LocalSite, Reply

TOKEN = "123456:made-up-secret_for-the-tests"


def refusal(code, description, **parameters):
    body = {"ok": False, "error_code": code, "description": description, "parameters": parameters}
    return Reply(json.dumps(body), code, content_type="application/json")


def _result(value):
    return Reply(json.dumps({"ok": True, "result": value}), content_type="application/json")


class StandIn(LocalSite):
    """`violations` lists the calls past a limit.

    `trouble[chat]` is called before a message to that chat is taken, and may block or
    return a reply to give instead. `refuses(call)` may do so for any message.
    """

    def __init__(self):
        super().__init__()
        self.texts = defaultdict(list)
        self.attempts = defaultdict(list)
        self.violations = []
        self.trouble = {}
        self.refuses = lambda call: None
        self.in_topic = defaultdict(list)
        self.clock = time.monotonic
        self.next_update_id = 500
        self._taken = defaultdict(lambda: deque(maxlen=30))
        self._updates = []
        self._changed = threading.Condition()
        self.fallback = lambda request: refusal(401, f"Unauthorized: {request.path}")
        self.routes = {
            f"/bot{TOKEN}/getMe": lambda _: _result({"id": 123456, "username": "news_bot"}),
            f"/bot{TOKEN}/getUpdates": self._get_updates,
            f"/bot{TOKEN}/sendMessage": self._send_message,
        }

    def write(self, chat, text=None, **fields):
        """Act as someone who writes in a chat."""
        message = {"chat": {"id": chat}, **({"text": text} if text else {}), **fields}
        with self._changed:
            self._updates.append({"update_id": self.next_update_id, "message": message})
            self.next_update_id += 1
            self._changed.notify_all()

    def _get_updates(self, request):
        call = json.loads(request.body)
        with self._changed:
            self._updates = [u for u in self._updates if u["update_id"] >= call.get("offset", 0)]
            self._changed.wait_for(lambda: self._updates, min(call.get("timeout", 0), 1))
            return _result(self._updates[:100])

    def _send_message(self, request):
        call = json.loads(request.body)
        chat, text = call["chat_id"], call["text"]
        self.attempts[chat].append(self.clock())
        if reply := self.trouble.get(chat, lambda: None)() or self.refuses(call):
            return reply
        if "parse_mode" in call or not 0 < len(text.encode("utf-16-le")) // 2 <= 4096:
            self.violations.append(call)
            return refusal(400, "Bad Request: message is empty, too long or marked up")
        limits = [(chat, 1, 1), ("all", 30, 1)] + [(chat, 20, 60)] * (chat < 0)
        with self._changed:
            now = self.clock()
            for key, count, period in limits:
                taken = self._taken[key]
                if len(taken) >= count and (wait := taken[-count] + period - now) > 0:
                    self.violations.append(call)
                    return refusal(429, "Too Many Requests", retry_after=math.ceil(wait))
            self._taken[chat].append(now)
            self._taken["all"].append(now)
            self.texts[chat].append(text)
            self.in_topic[chat, call.get("message_thread_id")].append(text)
        return _result({"message_id": len(self.texts[chat])})
