"""`dying_command.py PATH COUNT ARGUMENTS...` is tracemart, killed after COUNT posts to PATH."""

import itertools
import os
import sys

import httpx

from tracemart.cli import main

if __name__ == "__main__":
    path, count, *arguments = sys.argv[1:]
    send, posts = httpx.Client.send, itertools.count(1)

    def send_or_die(client, request, **options):
        response = send(client, request, **options)
        is_watched = request.method == "POST" and request.url.path.endswith(path)
        if is_watched and next(posts) == int(count):
            os._exit(137)
        return response

    httpx.Client.send = send_or_die
    main(arguments)
