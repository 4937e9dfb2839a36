import socket

from tests.localsite import Reply


def redirect(target, status=302, **headers):
    return Reply(status=status, headers={"Location": target, **headers})


def in_turn(*replies):
    """A route that gives each reply once, and then stays with the last."""
    queue = list(replies)
    return lambda request: queue.pop(0) if len(queue) > 1 else queue[0]


def resolver(**hosts):
    """Knows `news="127.0.0.1"` as news.test, and no other name."""

    def resolve(hostname):
        if (name := hostname.removesuffix(".test")) not in hosts:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return hosts[name].split()

    return resolve
