"""`phoenix serve`, with the gRPC port on loopback. Runs in the server's own environment.

Phoenix binds that port on every interface whatever PHOENIX_HOST says, and has no setting for it.
"""

import sys

import grpc.aio

make_server = grpc.aio.server


def make_loopback_server(*arguments, **options):
    server = make_server(*arguments, **options)
    bind = server.add_insecure_port
    server.add_insecure_port = lambda address: bind(address.replace("[::]", "127.0.0.1"))
    return server


if __name__ == "__main__":
    grpc.aio.server = make_loopback_server
    from phoenix.server.main import main

    sys.argv = ["phoenix", "serve"]
    main()
