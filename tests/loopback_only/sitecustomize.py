"""Refuse every connection beyond loopback. On PYTHONPATH, this covers each kernel and script that a test starts."""

import ipaddress
import socket
import sys


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in (None, "", "localhost", socket.gethostname())
    return address.is_loopback


def refuse_the_network(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not is_local(host):
        raise ConnectionRefusedError(f"the tests reach loopback only, not {host}")


sys.addaudithook(refuse_the_network)
