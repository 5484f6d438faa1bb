"""Takes a WLRN bundle of one artifact apart and edits it, with no code under test."""

import hashlib
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

HEADER = struct.Struct("<4sIII")


class Parts(NamedTuple):
    manifest: bytes
    toc: bytes
    payload: bytes

    @classmethod
    def of(cls, bundle: bytes) -> "Parts":
        _, _, manifest_size, toc_size = HEADER.unpack_from(bundle)
        toc = HEADER.size + manifest_size
        return cls(bundle[HEADER.size : toc], bundle[toc:][:toc_size], bundle[toc + toc_size :])

    def joined(self) -> bytes:
        return HEADER.pack(b"WLRN", 1, len(self.manifest), len(self.toc)) + b"".join(self)

    def resealed(self, payload: bytes) -> "Parts":
        """With another payload, and the hash and length to match it."""

        def restate(text: bytes) -> bytes:
            text = text.replace(_digest(self.payload), _digest(payload))
            return text.replace(b'"length":%d' % len(self.payload), b'"length":%d' % len(payload))

        return Parts(restate(self.manifest), restate(self.toc), payload)


def apply_edits(bundle: bytes, edits: dict[str, Any]) -> bytes:
    """Apply the keys "payload", "manifest", "toc" and "file" of a fixture, in that order."""
    parts = Parts.of(bundle)
    parts = parts.resealed(_edited(parts.payload, edits.get("payload")))
    manifest = _edited(parts.manifest, edits.get("manifest"))
    toc = _edited(parts.toc, edits.get("toc"))
    return _edited(Parts(manifest, toc, parts.payload).joined(), edits.get("file"))


def flip_byte(bundle: bytes) -> bytes:
    return bundle[:-1] + bytes([bundle[-1] ^ 1])


def nudge_coefficient(bundle: bytes) -> bytes:
    """Add 1e-9 to the payload's last number, a regressor's intercept. The file stays valid."""
    parts = Parts.of(bundle)
    (last,) = struct.unpack("<d", parts.payload[-8:])
    return parts.resealed(parts.payload[:-8] + struct.pack("<d", last + 1e-9)).joined()


SABOTAGE: dict[str, Callable[[bytes], bytes]] = {
    "flip-byte": flip_byte,
    "nudge-coefficient": nudge_coefficient,
}


def _digest(payload: bytes) -> bytes:
    return hashlib.sha256(payload).hexdigest().encode()


def _edited(data: bytes, edit: dict[str, Any] | None) -> bytes:
    match edit:
        case None:
            return data
        case {"replace": str(old), "with": str(new)}:
            result = data.replace(old.encode(), new.encode(), 1)
        case {"at": int(start), "hex": str(digits)}:
            patch = bytes.fromhex(digits)
            result = data[:start] + patch + data[start:][len(patch) :]
        case {"keep": int(end)}:
            result = data[:end]
        case {"append": str(digits)}:
            result = data + bytes.fromhex(digits)
        case _:
            raise ValueError(f"unknown edit {edit}")
    if result == data:
        raise ValueError(f"the edit {edit} changes nothing")
    return result
