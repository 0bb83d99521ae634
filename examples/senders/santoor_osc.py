"""Sends OSC to `santoor run` from Python. As a program, it plays one note: santoor_osc.py [PORT]"""

import socket
import struct
import sys


def padded(text: str) -> bytes:
    data = text.encode()
    return data + bytes(4 - len(data) % 4)


class Santoor:
    def __init__(self, port: int = 9000) -> None:
        self.target = ("127.0.0.1", port)
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)

    def send(self, address: str, *arguments: float | str) -> None:
        tags, data = ",", b""
        for argument in arguments:
            if isinstance(argument, str):
                tags, data = tags + "s", data + padded(argument)
            elif isinstance(argument, int):
                # 64 bits, so that any 32-bit seed arrives whole.
                tags, data = tags + "h", data + struct.pack(">q", argument)
            else:
                tags, data = tags + "f", data + struct.pack(">f", argument)
        self.socket.sendto(padded(address) + padded(tags) + data, self.target)


if __name__ == "__main__":
    Santoor(int(sys.argv[1]) if sys.argv[1:] else 9000).send("/note", 69, 0.5, "hé")
