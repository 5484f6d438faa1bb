"""Writing a file so that a failure leaves the old one as it was."""

import os
import secrets
import shutil
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write_atomically(path: FilePath, data: bytes) -> None:
    """Write beside the file, then rename over it. Symbolic links and permissions are kept."""
    target = Path(path)
    if target.exists() and not target.is_file():
        # Renaming would replace a pipe or a device instead of writing to it.
        target.write_bytes(data)
        return
    target = target.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        # The caller has never heard of the draft.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
