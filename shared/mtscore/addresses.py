"""Which addresses a server may listen on without a password."""

import ipaddress
from functools import lru_cache


@lru_cache(maxsize=16)
def web_address(host: str, port: int, *, secure: bool = False) -> str:
    return f"http{'s' * secure}://{f'[{host}]' if ':' in host else host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
